// A private temporary folder for one job's files.
#pragma once

#include <string_view>

#include "os/descriptor.h"
#include "os/files.h"

namespace warpschool {

// Removed with this object. If the process is killed instead, the next process that makes a
// Scratch in the same place removes it.
class Scratch {
 public:
  // Among the system's temporary files, with a plain path: see is_plain_path().
  Scratch();
  explicit Scratch(const fs::path& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const fs::path& path() const { return path_; }

  // Gives `target` a plain path, by a link called `name`.
  fs::path link(std::string_view name, const fs::path& target) const;

 private:
  void create_in(const fs::path& parent);

  fs::path path_;
  Descriptor lock_;
};

}  // namespace warpschool
