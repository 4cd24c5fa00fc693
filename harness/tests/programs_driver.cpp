// Holds `warpschool run` to whole programs. CTest runs one of these cases for each program, and
// names it in WARPSCHOOL_PROGRAM, so that programs compile side by side and fail by name.
#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

using nlohmann::json;

struct Run {
  Reply reply;
  json findings;
  json kernels;

  [[nodiscard]] bool has(const char* field, const std::string& value) const {
    return std::any_of(findings.begin(), findings.end(),
                       [&](const json& finding) { return finding[field] == value; });
  }
};

fs::path program() {
  const char* path = std::getenv("WARPSCHOOL_PROGRAM");
  REQUIRE(path != nullptr);
  return path;
}

Strings lines_of(const fs::path& file) {
  Strings lines;
  std::istringstream text(read_file(file));
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

Run run(const fs::path& file, std::string flags = "", const Strings& more = {}) {
  const std::string first_line = lines_of(file).at(0);
  const std::string_view marker = "// flags:";
  if (first_line.starts_with(marker)) flags += first_line.substr(marker.size());
  const Scratch scratch;
  const fs::path report = scratch.path() / "report.json";
  Strings arguments = {
      "run", file, "--device", "sim", "--report", report, "--flags=-std=c++17 " + flags};
  const char* seed = std::getenv("SEED");
  append(arguments, {"--seed", seed == nullptr ? "1" : seed});
  append(arguments, more);
  Run outcome{warpschool(arguments)};
  UNSCOPED_INFO(outcome.reply.err);
  REQUIRE(fs::exists(report));
  const json verdict = json::parse(read_file(report));
  outcome.findings = verdict["findings"];
  outcome.kernels = verdict["kernels"];
  return outcome;
}

void require_clean(const Run& outcome) {
  INFO(outcome.reply.err);
  CHECK_FALSE(outcome.has("severity", "error"));
  CHECK(outcome.reply.status == 0);
}

std::string recorded_output() { return read_file(program().replace_extension(".out")); }

}  // namespace

TEST_CASE("conformance", "[.]") {
  const Run outcome = run(program());
  require_clean(outcome);
  CHECK(outcome.reply.out == recorded_output());
}

TEST_CASE("failing", "[.]") {
  const Run outcome = run(program());
  INFO(outcome.reply.err);
  // They were recorded under CUDA 13, which gives a refused launch another code than 12 does.
  const auto as_in_13 = [](const std::string& text) {
    if (WARPSCHOOL_CUDA_MAJOR >= 13) return text;
    return replace_all(text, "cudaErrorInvalidConfiguration", "cudaErrorInvalidValue");
  };
  CHECK(as_in_13(outcome.reply.out) == as_in_13(recorded_output()));
}

TEST_CASE("errors", "[.]") {
  const Run outcome = run(program());
  INFO(outcome.reply.err);
  REQUIRE(outcome.has("severity", "error"));
  CHECK(lines_of(program()).back() ==
        "// finding: " + outcome.findings[0]["id"].get<std::string>());
}

TEST_CASE("libraries", "[.]") {
  const Run outcome = run(program());
  require_clean(outcome);
  CHECK(outcome.reply.out == "result: ok\n");
}

TEST_CASE("mistakes", "[.]") {
  const Run wrong = run(program());
  INFO(wrong.reply.err);
  REQUIRE_FALSE(wrong.findings.empty());
  const Strings lines = lines_of(program());
  const bool is_error = wrong.findings[0]["severity"] == "error";
  const std::string id = wrong.findings[0]["id"];
  CHECK(wrong.reply.status == (is_error ? 1 : 0));
  CHECK(lines.back() == (is_error ? "// finding: " : "// warning: ") + id);
  const json& locations = wrong.findings[0]["locations"];
  CHECK(std::any_of(locations.begin(), locations.end(), [&](const json& location) {
    return lines.at(location["line"].get<std::size_t>() - 1).find("<-- here") != std::string::npos;
  }));

  const Run cured = run(program(), "-DFIXED");
  require_clean(cured);
  CHECK_FALSE(cured.has("id", id));
  CHECK(cured.reply.out.ends_with("result: ok\n"));
}

TEST_CASE("counters", "[.]") {
  const Run outcome = run(program(), "", {"--counters"});
  require_clean(outcome);
  const Strings rows = lines_of(program().replace_extension(".tsv"));
  const Strings names = split(rows.at(0), '\t');
  REQUIRE(outcome.kernels.size() == rows.size() - 1);
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const Strings recorded = split(rows[row], '\t');
    const json& kernel = outcome.kernels[row - 1];
    CHECK(kernel["name"] == recorded[0]);
    CHECK(kernel["registers"] > 0);
    for (std::size_t i = 1; i < names.size(); ++i) {
      const int expected = std::stoi(recorded[i]);
      const int counted = kernel["counters"][names[i]];
      INFO(recorded[0] << ": " << names[i] << " is " << counted << ", recorded " << expected);
      CHECK(std::abs(counted - expected) <= (contains(names[i], "conflicts") ? expected / 10 : 0));
    }
  }
}

TEST_CASE("explained", "[.]") {
  const fs::path folder = program().parent_path();
  const Run wrong = run(folder / "wrong.cu", "", {"--max-seconds", "5"});
  INFO(wrong.reply.err);
  CHECK(wrong.has("id", folder.filename()));
  const Run right = run(folder / "right.cu");
  require_clean(right);
  CHECK(right.findings.empty());
}

TEST_CASE("random", "[.]") {
  const Scratch scratch;
  const fs::path source = scratch.path() / "kernels.cu";
  const std::string recorded = read_file(tests_folder() / "random_kernels" / "recorded.txt");
  const std::string count = std::to_string(std::ranges::count(recorded, '\n'));
  write_file(source, run_process({.arguments = {program(), "0", count}}).output);
  const Run outcome = run(source);
  require_clean(outcome);
  CHECK(outcome.reply.out == recorded);
}

}  // namespace warpschool::testing
