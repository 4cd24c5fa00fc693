// What a lesson's program tells its parent besides findings: its progress and its outputs.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/records.h"
#include "warpschool/cases.h"

namespace warpschool {

inline constexpr const char* kSeedVariable = "WARPSCHOOL_SEED";
// If set, the cases run again on the following seeds, this many times in all.
inline constexpr const char* kSeedCountVariable = "WARPSCHOOL_SEED_COUNT";
// Set on a GPU, to the seconds that the cases may take once the driver has started.
inline constexpr const char* kOnGpuVariable = "WARPSCHOOL_ON_GPU";
inline constexpr const char* kLargeCasesVariable = "WARPSCHOOL_LARGE_CASES";
// If set, the entry functions are plain C++, and "device" arrays stay where they are.
inline constexpr const char* kHostOnlyVariable = "WARPSCHOOL_HOST_ONLY";

// Its name, and a second field if it is large.
inline constexpr std::string_view kCaseBeginRecord = "case-begin";
inline constexpr std::string_view kOutputRecord = "output";
inline constexpr std::string_view kCaseEndRecord = "case-end";
inline constexpr std::string_view kCasesDoneRecord = "cases-done";
// The parent makes findings of these, which spares each lesson's link the code for findings.
// The output's name or nothing, the array's size, and "row" and "before" where they apply.
inline constexpr std::string_view kGuardRecord = "guard-overwritten";
// The error's name, and a second field if it struck while the lesson allocated its arrays.
inline constexpr std::string_view kGpuErrorRecord = "gpu-error";

struct OutputField {
  std::string name;  // empty if the element is one number
  std::size_t offset = 0;
  std::size_t size = 0;
  NumberKind kind = NumberKind::kUnsigned;
  Tolerance tolerance;
};

struct Output {
  std::string name;
  std::vector<std::size_t> shape;
  std::size_t element_size = 1;
  std::vector<OutputField> fields;
  std::string bytes;
  std::string initial;  // before the call; empty if that was poison

  std::size_t count() const { return bytes.size() / element_size; }
};

Record to_record(Output output);

// Empty unless the shape, the fields and the bytes all fit together.
std::optional<Output> to_output(Record record);

}  // namespace warpschool
