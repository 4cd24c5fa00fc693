// The syntax that manifests may use, and what a long or hostile text does to a search.
#include "os/pattern.h"

#include <ctime>

#include "os/error.h"
#include "tests/catch.h"

namespace warpschool::testing {
namespace {

constexpr std::size_t kLongestExercise = std::size_t{4} << 20U;

std::string matched(const std::string& expression, std::string_view text) {
  const std::optional<Match> match = Pattern(expression).search(text);
  return match ? join(match->groups, "|") : "nothing";
}

std::string pairs(std::size_t count) { return replace_all(std::string(count, 'a'), "a", "ab"); }

TEST_CASE("a match is found whole, however long it is and wherever it lies") {
  for (const std::size_t before : {0, 4095, 100'000}) {
    const std::string call = "cudaMalloc" + std::string(1'000'000, ' ') + "(";
    const auto match = Pattern(R"(cudaMalloc\s*\()").search(std::string(before, ';') + call + ";");
    REQUIRE(match);
    CHECK(match->offset == before);
    CHECK(match->groups[0].size() == call.size());
  }
}

TEST_CASE("lookahead sees to the end of the text") {
  const std::string text = "cudaMalloc" + std::string(10'000, ' ') + "cudaFree";
  CHECK(matched("cudaMalloc(?![^]*cudaFree)", text) == "nothing");
  CHECK(matched("cudaMalloc(?=[^]*cudaFree)", text) == "cudaMalloc");
}

TEST_CASE("an expression means what it does in ECMAScript") {
  CHECK(matched(R"((\w+) = \1\b)", "a = ab; b = b;") == "b = b|b");
  CHECK(matched(R"((?:(a)|b)\1c)", "bc") == "bc|");
  CHECK(matched("(a)(b)?(c)?", "a") == "a|a||");
  CHECK(matched("a.*", "ab\nc") == "ab");
  CHECK(matched("a[^]+?c", "a\ncc") == "a\nc");
  CHECK(matched("a[]", "a]") == "nothing");
  CHECK(matched("^b|a$", "a\nb\na\n") == "nothing");
  CHECK(matched(R"(\u0041\x42\cJ)", "AB\n") == "AB\n");
  CHECK(matched(R"(\v)", "\n\v") == "\v");
  CHECK(matched(R"(\h\R[\K]\i\\h)", R"(hRKi\h)") == R"(hRKi\h)");
  CHECK(matched("[[:digit:]]+", "\xff 12") == "12");
  CHECK(matched("^$", {}).empty());
  for (const char* malformed : {"(", "[a", "a\\", "*a", "a{2,1}", R"((a)\2)"}) {
    CHECK_THROWS_AS(Pattern(malformed), Error);
  }
}

TEST_CASE("an ordinary search reaches the end of the longest exercise") {
  const std::string line = "  out[index] += scale * in[index];\n";
  const std::string text = replace_all(std::string(kLongestExercise / line.size(), '.'), ".", line);
  CHECK(matched(R"((\w+)\s*=\s*new\b)", text + "p = new") == "p = new|p");
}

// Each of these would take hours.
TEST_CASE("a search that backtracks without end gives up within seconds") {
  const std::string letters(kLongestExercise / 4, 'a');
  const std::pair<const char*, std::string> searches[] = {
      {R"((\w+\s*)+;)", std::string(60, 'a') + "!;"},
      {R"(\w+\s*=)", letters + "!="},
      {R"(\w(?=\w*;))", letters + "!;"},
      {R"(^(a+b)[^]*?\1)", letters + "b" + letters + letters + letters + letters},
  };
  for (const auto& [expression, text] : searches) {
    INFO(expression);
    const std::clock_t start = std::clock();
    CHECK_FALSE(Pattern(expression).search(text));
    CHECK(std::clock() - start < 15 * CLOCKS_PER_SEC);
  }
}

TEST_CASE("a group may repeat very often, until the search has used its memory") {
  CHECK(Pattern("^(?:a|b)*;").search(pairs(50'000) + ";"));
  CHECK_FALSE(Pattern("^(?:a|b)*;").search(pairs(1'000'000) + ";"));
}

}  // namespace
}  // namespace warpschool::testing
