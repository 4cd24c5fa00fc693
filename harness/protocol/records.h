// The result stream: how a child process tells its parent what happened.
//
// The child appends records to a file that the parent names, each with one write, so a crash
// loses nothing already said. A record is a kind and a list of byte strings, all length-prefixed.
// The child runs a learner's code, so the parent trusts no length and no field.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

struct Record {
  std::string kind;
  std::vector<std::string> fields;
};

// The kinds that the simulator writes.
inline constexpr std::string_view kFindingRecord = "finding";
inline constexpr std::string_view kMeasuresRecord = "measures";
// One field: the bytes of one allocation that kernels can reach. See kSkipKernelsVariable.
inline constexpr std::string_view kDeviceImageRecord = "device-image";

std::string encode(const Record& record);

// Returns the whole records at the start of `stream`, and drops a damaged or cut-off tail.
std::vector<Record> decode_records(std::string_view stream);

// Appends to this process's result stream. Does nothing in a process that was given none.
void send(const Record& record);

}  // namespace warpschool
