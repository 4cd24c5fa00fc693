// Facts: what pictures are drawn from. docs/pictures.md lists their kinds.
//
// A figure is a few facts that go with one finding, and is sent only when that finding is made. The
// trace is a stream of facts about the whole run, and is sent only if the parent asks for it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/records.h"
#include "schema/site.h"

namespace warpschool {

// If set, the simulator sends a trace.
inline constexpr const char* kTraceVariable = "WARPSCHOOL_TRACE";

// One fact of the trace.
inline constexpr std::string_view kTraceRecord = "trace";
// A figure. Its first fact names the finding, by id as its kind and by first site.
inline constexpr std::string_view kFigureRecord = "figure";

struct Fact {
  std::string kind;
  std::map<std::string, std::int64_t> numbers;
  std::map<std::string, std::string> words;
  Site site;
  std::vector<std::int64_t> list;

  // What is absent reads as 0, or as empty.
  std::int64_t number(const std::string& name) const;
  std::string word(const std::string& name) const;
};

using Facts = std::vector<Fact>;

// No number in a fact that has been received is further from 0, so sums of them cannot overflow.
inline constexpr std::int64_t kLargestInFact = std::int64_t{1} << 40U;

Record to_record(std::string_view kind, const Facts& facts);

// Empty if the record is damaged.
Facts to_facts(const Record& record);

}  // namespace warpschool
