// Lists what a folder or an archive holds, trusting none of it.
//
// No name from an archive is ever used as a path. The few entries that matter are copied to
// numbered files in a scratch folder, and keep their names only as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.h"
#include "os/scratch.h"

namespace warpschool {

struct Entry {
  std::string name;     // relative, with `/` between its parts
  fs::path file;        // where it can be read; empty if it is refused or of no interest
  std::string refusal;  // why it will not be read
};

// Why an archive or a folder is not read to its end.
struct Unreadable {
  std::string reason;
};

// How much may be unpacked. Nested archives draw on the same allowance.
class Allowance {
 public:
  constexpr Allowance(std::uint64_t files, std::uint64_t mebibytes)
      : most_files_(files), most_mebibytes_(mebibytes) {}

  // Both throw an Unreadable past the allowance.
  void spend_files(std::uint64_t count);
  void spend_bytes(std::uint64_t count);

 private:
  std::uint64_t most_files_;
  std::uint64_t most_mebibytes_;
  std::uint64_t files_ = 0;
  std::uint64_t bytes_ = 0;
};

// An Entry's name for `name` in `folder`. Either may be empty.
std::string joined(const std::string& folder, const std::string& name);

// In lower case, with its dot; ".tar.gz" counts as one.
std::string extension_of(std::string_view name);
bool is_archive_name(std::string_view name);

// One level, sorted, without following links.
std::vector<Entry> list_folder(const fs::path& folder);

// Reads a file of list_folder() or of an Unpacker. Throws an Error if it is too large or has been
// swapped for a link.
std::string read_entry(const Entry& entry);

class Unpacker {
 public:
  // Throws an Unreadable if the archive is damaged or past the allowance.
  std::vector<Entry> unpack(const fs::path& archive, Allowance& allowance);

 private:
  Scratch scratch_;
  std::size_t count_ = 0;
};

}  // namespace warpschool
