// A folder of files that can all be made again, kept within a count and a size.
//
// A file appears by rename and never changes, which makes concurrent checks and kills harmless.
// Nothing here throws: a cache that cannot be read or written only costs time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "os/files.h"
#include "os/text.h"

namespace warpschool {

struct FileCache {
  fs::path folder;
  std::size_t most_files;
  std::uintmax_t most_bytes;

  // Counts as a use. The files that were used longest ago are the first to go.
  bool has(const std::string& name) const;
  std::optional<std::string> read(const std::string& name) const;
  bool is_writable() const;
  void write(const std::string& name, std::string_view bytes) const;
};

// Objects, programs and nvcc's plans.
FileCache build_cache(const fs::path& root);
// What is made from the runtime's header. Unlike the other, a confined compiler may read it.
FileCache header_cache(const fs::path& root);

// For a key: differs after any change to one of these files.
std::string fingerprint_of_files(const Strings& paths);
// Likewise for the variables of the environment, apart from a few that no tool reads for a choice.
std::string state_of_environment();

}  // namespace warpschool
