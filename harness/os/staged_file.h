// Replaces a file atomically: a reader, or a kill, meets either all of the old or all of the new.
#pragma once

#include <cstdint>
#include <string_view>

#include "os/scratch.h"

namespace warpschool {

enum class Durability : std::uint8_t {
  kSurvivesKill,
  kSurvivesPowerCut  // waits for the disk, so it is for what cannot be made again
};

// A file's next contents, written in full but not yet in place. They wait in `staging_folder`, so
// that a kill leaves nothing beside the file. Throws an Error if they cannot be written.
class StagedFile {
 public:
  StagedFile(fs::path target, std::string_view bytes, const fs::path& staging_folder,
             Durability durability = Durability::kSurvivesKill);

  // Renames the new contents over the file, which keeps its permissions.
  void commit() const;

 private:
  fs::path contents() const { return folder_.path() / "contents"; }

  fs::path target_;
  Durability durability_;
  Scratch folder_;
};

}  // namespace warpschool
