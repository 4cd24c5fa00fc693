// Findings and measures cross from a program whole, and whatever a program sends can be worded.
#include <random>

#include "schema/codec.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

// One finding for each kind of evidence that a program may send, with every field at its default.
template <std::size_t kIndex = 0>
void add_sendable(std::vector<Finding>& findings) {
  using Kind = std::variant_alternative_t<kIndex, evidence::Any>;
  if constexpr (!std::is_same_v<Kind, evidence::FirstFromOutside>) {
    findings.push_back({.evidence = Kind{}, .sites = {{"access", "a.cu", 1}}});
    add_sendable<kIndex + 1>(findings);
  }
}

TEST_CASE("a finding comes out of a record as it went in") {
  const evidence::Memory memory{MemoryKind::kPitched, 1536, 512, 400, "image", true,
                                "cudaMallocPitch",    {1}};
  const Finding sent{FindingId::kOutOfBounds,
                     evidence::OutOfBounds{{true, 4}, memory, -8, 1536, {{1, 4}}},
                     Severity::kWarning,
                     {{"access", "a.cu", 2, 3}, {"allocation", "", 0, 0, {UINT64_MAX, 1}}},
                     Culprits{{{1, 2, 3}, {4, 5, 6}}, 200, false}};
  const Finding received = to_finding(to_record(sent)).value();
  CHECK(to_record(received).fields == to_record(sent).fields);
  CHECK(received.sites.at(1).host_frames.at(0) == UINT64_MAX);
  const Wording words = wording_of({received});
  CHECK(words.message == "write before the start of `image`");
  CHECK(words.label == "writes 4 bytes at offset -8 of 1536 allocated");
  CHECK(words.remarks.at(0).text == "(1,2,3) in block (4,5,6), and at least 199 others");
  CHECK(words.remarks.at(1).text == "`image`, given by the lesson: 3 rows of 400 bytes, pitch 512");
}

TEST_CASE("a record that is cut short, too long, or holds the judge's own evidence is no finding") {
  const Record whole = to_record(Finding{FindingId::kLeak, evidence::Leak{}});
  REQUIRE(to_finding(whole));
  for (std::size_t size = 0; size <= whole.fields.size() + 1; ++size) {
    Record other = whole;
    other.fields.resize(size, "0");
    CHECK(to_finding(other).has_value() == (size == whole.fields.size()));
  }
  CHECK(!to_finding(to_record(Finding{FindingId::kBlank, evidence::Blank{}})));
}

TEST_CASE("any numbers in any evidence can be put into words") {
  std::vector<Finding> kinds;
  add_sendable(kinds);
  const Strings numbers = {"0", "1", "2", "5", "-1", "77", "255", "-9223372036854775808"};
  std::mt19937 random(13);
  for (const Finding& kind : kinds) {
    int worded = 0;
    for (int round = 0; round < 300; ++round) {
      Record record = to_record(kind);
      for (int i = 0; i < round % 4; ++i) {
        record.fields[random() % record.fields.size()] = numbers[random() % numbers.size()];
      }
      const std::optional<Finding> finding = to_finding(record);
      if (!finding) continue;
      REQUIRE(!message_of(*finding).empty());
      ++worded;
    }
    CHECK(worded > 75);
  }
}

TEST_CASE("every finding has a page of explanation, and every page a finding") {
  Strings names;
  for (const FindingPolicy& policy : finding_policies()) {
    CHECK(finding_called(policy.name) == policy.id);
    names.emplace_back(policy.name);
  }
  CHECK(split(warpschool({"explain"}).out, '\n') == names);
}

TEST_CASE("every measure is found by its name, and the guide has it") {
  const fs::path docs = toolchain().checkout / "docs";
  const std::string guide =
      read_file(docs / "writing-a-lesson.md") + read_file(docs / "simulator.md");
  Measures all = {{{Measure::kCalls, 0, "cudaFree"}, -1}};
  for (const Measure& measure : fixed_measures()) {
    INFO(name_of(measure));
    all[measure] = static_cast<std::int64_t>(all.size());
    const MeasurePolicy& policy = policy_of(measure.kind);
    if (policy.source == MeasurePolicy::kTimedGpuRun) continue;
    CHECK(
        contains(guide, "`" + (policy.name.empty() ? name_of(measure) : std::string(policy.name))));
  }
  CHECK((to_measures(to_record(all)) == all));
  CHECK(!measure_called("bytes_read."));
}

}  // namespace
}  // namespace warpschool::testing
