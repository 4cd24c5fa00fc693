// The profiler: its model and caches by themselves, and then whole programs as a user gives them.
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "gpu/timing/bounds.h"
#include "gpu/timing/caches.h"
#include "judge/kernel_times.h"
#include "judge/program_build.h"
#include "report/report.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

using nlohmann::json;

fs::path profiled(const char* name) { return tests_folder() / "programs/profiled" / name; }

struct Profiled {
  Reply reply;
  json report;

  [[nodiscard]] const json& kernel(const std::string& name) const {
    for (const json& each : report["kernels"]) {
      if (each["name"] == name) return each;
    }
    throw std::runtime_error("no kernel " + name);
  }
};

Profiled profile(const Strings& more) {
  const Scratch scratch;
  Strings arguments = {"profile", "--device", "sim", "--report", scratch.path() / "report.json"};
  append(arguments, more);
  const Reply reply = warpschool(arguments);
  INFO(reply.out << reply.err);
  return {reply, json::parse(read_file(scratch.path() / "report.json"))};
}

bool is_near(double value, double expected, double share) {
  return std::abs(value / expected - 1) <= share;
}

TEST_CASE("more work never makes a launch faster, and no unit beats its own bound") {
  std::mt19937 random(1);
  const auto up_to = [&](int power) { return std::pow(10, random() % 1000 * power / 1000.0); };
  for (int round = 0; round < 500; ++round) {
    const Card card = find_card(card_names()[round % card_names().size()]).card;
    sim::LaunchDemand launch{.blocks = std::ceil(up_to(5)),
                             .resident_blocks = std::ceil(up_to(1)),
                             .block_cycles = up_to(6)};
    for (double& amount : launch.total.values) amount = up_to(9);
    const sim::LaunchTime time = sim::time_of_launch(card, launch);
    CHECK(time.seconds >= std::ranges::max(time.bounds.values));
    CHECK(
        is_near(sim::share_of_time(card, launch, time, launch.total), time.running_seconds, 1e-9));
    launch.total.values[random() % Demand::kSize] *= 2;
    CHECK(sim::time_of_launch(card, launch).seconds >= time.seconds);
  }
}

TEST_CASE("every card holds blocks that take no shared memory, and one that takes all of it") {
  for (const std::string& name : card_names()) {
    const Card card = find_card(name).card;
    CHECK(card.resident_blocks(256, 0) == card.threads_per_multiprocessor / 256);
    CHECK(card.resident_blocks(256, card.shared_per_block_opt_in) == 1);
  }
}

TEST_CASE("a cache keeps a line only while the blocks that share it leave room") {
  const auto word_of = [](std::uint64_t line) { return sim::LineRequest{line, {0xf}, 1}; };
  for (const double blocks : {1, 8}) {
    sim::L1Cache l1(64 * sim::kLineBytes, blocks);
    for (std::uint64_t line = 0; line < 32; ++line) CHECK(l1.load(word_of(line), 0) == 1);
    CHECK(l1.load(word_of(0), 0) == (blocks == 1 ? 0 : 1));
  }
  sim::L2Cache l2(1 << 20, 1);
  CHECK(l2.load(5, 0b0001, 0).bytes == 64);
  CHECK(l2.load(5, 0b0010, 1).bytes == 0);
  CHECK(l2.store(word_of(6), 0).partial_bytes == 32);
  CHECK(l2.store({6, {~0xfU}, 1}, 1).partial_bytes == -32);
  CHECK(l2.load(6, 0b0001, 2).bytes == 0);
}

TEST_CASE("a load that sometimes reads a constant is still charged for its array") {
  const Profiled found = profile({profiled("padded.cu")});
  CHECK(is_near(found.kernel("pads")["demand"]["dram_bytes"], 7.0 / 8 * (4U << 25U), 0.05));
}

TEST_CASE("each kernel gets its limiter, and advice at the line that needs it") {
  const fs::path file = profiled("limiters.cu");
  const Scratch scratch;
  const Profiled found = profile({file, "--html-file", scratch.path() / "page.html"});
  CHECK(found.reply.status == 0);
  const std::string source = read_file(file);
  for (const auto& [name, limiter] : std::map<std::string, std::string>{{"scatters", "l2"},
                                                                        {"conflicts", "l1"},
                                                                        {"queues", "atomics"},
                                                                        {"lonely", "blocks"},
                                                                        {"crumbs", "launch"},
                                                                        {"doubles", "fp64"},
                                                                        {"diverges", "issue"},
                                                                        {"reaches_host", "bus"},
                                                                        {"tiny", "launch"}}) {
    INFO(name);
    const json& kernel = found.kernel(name);
    CHECK(kernel["limiter"] == limiter);
    const json& advice = kernel["advice"].at(0);
    CHECK(line_of(source, advice["line"]).ends_with("// " + advice["id"].get<std::string>()));
  }
  CHECK(found.kernel("streams")["limiter"] == "dram");
  const json& sampled = found.kernel("scatters");
  CHECK(sampled["blocks_sampled"] < sampled["blocks_launched"]);
  // 32 MiB, in sectors of 32 bytes.
  CHECK(sampled["counters"]["global_load_sectors"] == 1 << 20);
  // After 300 launches of a small size come two that are a hundred times as large.
  CHECK(is_near(found.kernel("grows")["demand"]["flops"], 2.0 * 1024 * (300 * 1000 + 2 * 100'000),
                0.01));
  CHECK(found.kernel("spreads")["limiter"] != "atomics");
  CHECK(found.kernel("lonely")["occupancy"]["achieved_percent"] < 1);
  CHECK(found.kernel("tiny")["launches"] == 100);

  CHECK(found.report["profile"]["outputs_complete"] == false);
  CHECK(contains(found.reply.out, "the outputs are incomplete"));
  CHECK_FALSE(contains(found.reply.out + found.report.dump(), "results are wrong"));
  const std::string page = read_file(scratch.path() / "page.html");
  for (const char* part :
       {"Roofline", "Timeline of the streams", "atom.global.add.f32", "i &lt; 32"})
    CHECK(contains(page, part));
}

TEST_CASE("instructions are counted as ptxas made them, and spills at their own line") {
  // Another release of ptxas makes slightly other code.
  constexpr double kShare = 0.1;
  const fs::path file = profiled("machine_code.cu");
  const Profiled found = profile({file});
  const Strings rows = split(trim(read_file(profiled("machine_code.tsv"))), '\n');
  const Strings heads = split(rows.at(0), '\t');
  REQUIRE(rows.size() == found.report["kernels"].size() + 1);
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const Strings cells = split(rows[row], '\t');
    for (std::size_t column = 1; column < heads.size(); ++column) {
      const double counted = found.kernel(cells[0])["demand"].value(heads[column], 0.0);
      const double measured = std::stod(cells.at(column));
      INFO(cells[0] << " has " << counted << " " << heads[column]);
      CHECK(std::abs(counted - measured) <= kShare * measured);
    }
  }
  const json& advice = found.kernel("spills")["advice"];
  CHECK(std::ranges::any_of(advice, [&](const json& piece) {
    return piece["id"] == "local-memory" &&
           line_of(read_file(file), piece["line"]).ends_with("// spills");
  }));
}

TEST_CASE("another module's kernel of the same name changes no prediction") {
  const Scratch scratch;
  const fs::path file = scratch.path() / "decoy.cu";
  write_file(file, read_file(profiled("machine_code.cu")) + R"(
const char* decoy = "\n.version 7.0\n.target sm_80\n.address_size 64\n"
                    ".visible .entry _Z6spillsPKfPfi() { ret; }\n";)");
  const Profiled plain = profile({profiled("machine_code.cu")});
  const Profiled with_decoy = profile({file});
  for (const char* field : {"registers", "spill_bytes", "predicted_seconds"})
    CHECK(with_decoy.kernel("spills").at(field) == plain.kernel("spills").at(field));
}

TEST_CASE("a launch that depends on another is made sure, or is called unsure") {
  const Scratch scratch;
  const fs::path saved = scratch.path() / "saved.txt";
  write_file(saved, "precious");
  const Profiled sure = profile({profiled("dependent.cu"), "--", "1200", saved});
  CHECK(sure.kernel("work")["unsure"].empty());
  CHECK(is_near(sure.kernel("work")["demand"]["flops"], 200 << 20, 0.01));
  CHECK(contains(sure.reply.out, "last is 2"));

  const Profiled unsure = profile({profiled("dependent.cu"), "--", "100000", saved});
  CHECK(unsure.kernel("plan")["unsure"].empty());
  CHECK(unsure.kernel("work")["unsure"] == json{"incomplete-inputs"});
  CHECK(unsure.reply.status == 0);
  CHECK(unsure.report["findings"].empty());
  CHECK(read_file(saved) == "precious");
}

TEST_CASE("a host that waits for a result that is never computed is stopped") {
  const Profiled found = profile({profiled("converges.cu")});
  CHECK(found.reply.status == 0);
  CHECK(found.kernel("settle")["unsure"] == json{"incomplete-on-host"});
  CHECK(contains(found.reply.out, "The program stopped or failed"));
}

TEST_CASE("a host that spins on a flag that is never set is stopped") {
  const Profiled found = profile({profiled("spins.cu")});
  CHECK(found.reply.status == 0);
  CHECK(found.kernel("work")["predicted_seconds"] > 1e-3);
  CHECK(contains(found.reply.out, "The program stopped or failed"));
}

// The times were measured on an H100, by `profile --device gpu`.
TEST_CASE("waits that a kernel's own order of work exposes are predicted") {
  const Profiled found = profile({profiled("orders.cu")});
  for (const auto& [name, microseconds] : std::map<std::string, double>{
           {"divides", 400}, {"scans_alone", 284}, {"adds_in_shared", 104}}) {
    INFO(name);
    const double predicted = found.kernel(name)["predicted_seconds"].get<double>() * 1e6;
    CHECK(is_near(predicted, microseconds, 0.5));
  }
}

TEST_CASE("a block that waits for another is sampled with it") {
  const Profiled found = profile({profiled("waits.cu")});
  CHECK(found.kernel("relay")["unsure"] == json{"waits"});
  CHECK(found.kernel("relay")["predicted_seconds"] < 1e-4);
}

TEST_CASE("a program that times itself reads the model, on any seed and any number of cores") {
  const fs::path file = profiled("times_itself.cu");
  const Reply run = warpschool({"run", file, "--device", "sim"});
  REQUIRE(run.status == 0);
  std::istringstream lines(run.out);
  std::array<double, 6> times{};
  for (double& time : times) lines >> time;
  for (const int slower : {0, 1, 2, 4}) CHECK(times[slower] > 1.3 * times[slower + 1]);

  const Profiled first = profile({file, "--seed", "1", "--jobs", "1"});
  CHECK(is_near(first.kernel("warp_per_row")["predicted_seconds"], times[2] * 1e-6, 0.15));
  CHECK(first.report["kernels"] == profile({file, "--seed", "2"}).report["kernels"]);
}

TEST_CASE("a lesson's check shows a predicted time, and its profile a comparison") {
  const Scratch scratch;
  const fs::path slow = scratch.path() / "slow.cu";
  const Lesson lesson = find_lesson(toolchain().checkout, "transpose");
  write_file(slow, replace_all(read_file(lesson.solution()), "kTile + 1]", "kTile]"));
  const json checked = json::parse(
      warpschool({"check", "25", "--file", slow, "--device", "sim", "--format", "json"}).out);
  CHECK(checked["predicted"]["limiter"] == "l1");
  CHECK(checked["predicted"]["seconds"] > checked["predicted"]["reference_seconds"]);

  const Profiled found = profile({"25", "--file", slow});
  CHECK(found.report["kernels"][0]["advice"][0]["id"] == "bank-conflicts");
  CHECK(contains(found.reply.out, "for the reference"));
}

TEST_CASE("a lesson with no rule on counters predicts a time too, but none for a wrong answer") {
  const Scratch scratch;
  const Lesson lesson = find_lesson(toolchain().checkout, "fused-attention");
  const auto checked = [&](const std::string& answer) {
    write_file(scratch.path() / "answer.cu", answer);
    return json::parse(warpschool({"check", "40", "--file", scratch.path() / "answer.cu",
                                   "--device", "sim", "--format", "json"})
                           .out);
  };
  const std::string right = read_file(lesson.solution());
  const json predicted = checked(right)["predicted"];
  CHECK(predicted["seconds"] > 0);
  CHECK(predicted["seconds"] == predicted["reference_seconds"]);
  CHECK_FALSE(checked(replace_all(right, " / average.total", "")).contains("predicted"));
}

TEST_CASE("a bad card or a bad earlier report is refused by name") {
  const Scratch scratch;
  CHECK(find_card("RTX 4090").card.multiprocessors == 128);
  CHECK(contains(error_from([] { find_card("h300"); }), "one of h100, h200"));
  const fs::path card = scratch.path() / "card.toml";
  write_file(card, "clock_ghz = nan\n");
  CHECK(contains(error_from([&] { find_card(card); }), "`clock_ghz` must be from"));
  std::string hundreds;
  for (const SpeedRow& row : kSpeedTable) hundreds += std::string(row.name) + " = 100\n";
  write_file(card, hundreds);
  CHECK(contains(error_from([&] { find_card(card); }), "`waiting_exponent` must be from 1 to 16"));

  const fs::path report = scratch.path() / "old.json";
  write_file(report, R"({"kernels": [{"name": "k", "counters": {}}]})");
  CHECK(contains(error_from([&] { read_profile(report); }), "is not a report"));
  write_file(report,
             "\xef\xbb\xbf"
             R"({"kernels": [{"name": "k", "limiter": "l2", "predicted_seconds": 2}]})");
  CHECK(predicted_seconds(read_profile(report)) == 2);
}

Run run_on_model(const Program& program, Command command, std::uint64_t running_effort) {
  const Target target = simulator_target(program, true);
  ProgramBuild build(toolchain(), program, target);
  REQUIRE_FALSE(build.failure());
  DeviceConfig config{.checks = false, .is_whole_program = true};
  config.timing = {.use = Predicting::kForClocks, .running_effort = running_effort};
  return build.run_with(std::move(command), config, target);
}

// The simulator stands in for a GPU in these two.

TEST_CASE("the timer for a GPU times each launch by its symbol", "[slow]") {
  const Scratch scratch;
  const fs::path times = scratch.path() / "times";
  const Program program = with_kernel_timer(toolchain(), {{profiled("times_itself.cu")}});
  CHECK_FALSE(ProgramBuild(toolchain(), program, {"sm_90"}).failure());
  run_on_model(program, {.environment = {{kKernelTimesVariable, times}}}, UINT64_MAX);
  const Strings lines = split(read_file(times), '\n');
  REQUIRE(lines.size() == 6);
  CHECK(lines[2].starts_with("_Z12warp_per_rowPKfPf 0.0"));
}

TEST_CASE("the microbenchmarks give the model's own rates back", "[slow]") {
  const Program program = microbenchmarks(toolchain());
  CHECK_FALSE(ProgramBuild(toolchain(), program, {"sm_75"}).failure());
  const Scratch scratch;
  const std::string printed = run_on_model(program, {}, 0).outcome.output;
  INFO(printed);
  write_file(scratch.path() / "card.toml", printed);
  const Speeds measured = find_card(scratch.path() / "card.toml").card.speeds;
  // The chains that the latencies of L2 and DRAM need are too long to be made here.
  for (std::size_t i = 0; i < kSpeedCount; ++i) {
    const auto speed = static_cast<Speed>(i);
    if (speed == Speed::kL2Latency || speed == Speed::kDramLatency || speed == Speed::kL1Size)
      continue;
    INFO(kSpeedTable[i].name);
    // The model gives the rate for shared lines only to copies, and that kernel has plain loads.
    const Speed modelled = speed == Speed::kL2SharedBytes ? Speed::kL2Bytes : speed;
    // On a card, the loop around a barrier hides behind it.
    CHECK(is_near(measured[speed], Card{}.speeds[modelled],
                  speed == Speed::kBarrierLatency ? 0.4 : 0.25));
  }
}

}  // namespace
}  // namespace warpschool::testing
