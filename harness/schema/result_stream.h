// The file in which records reach the parent. Each is appended after its length, with one write, so
// a crash loses nothing that was said before it.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "schema/processes.h"

namespace warpschool {

inline std::string with_length(std::string_view bytes) {
  const std::uint64_t length = bytes.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
}

// Ends the process if it fails, since a lost record could be the finding that fails the run.
inline void append_to_results(std::string_view record) {
  const std::string bytes = with_length(record);
  if (write(kResultsDescriptor, bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size()))
    _exit(kExitResultsLost);
}

// Takes the first record off `stream`. Empty at its end, or where the rest is cut off.
inline std::optional<std::string_view> take_record(std::string_view& stream) {
  std::uint64_t length = 0;
  if (stream.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, stream.data(), sizeof length);
  if (length > stream.size() - sizeof length) return std::nullopt;
  const std::string_view record = stream.substr(sizeof length, length);
  stream.remove_prefix(sizeof length + length);
  return record;
}

}  // namespace warpschool
