// What the dry run's library and the parent that preloads it have agreed on.
#pragma once

#include <cstdint>

namespace warpschool::dry_run {

// The real path of a scratch folder, in which the parent has made the next three.
inline constexpr const char* kFolderVariable = "WARPSCHOOL_DRY_RUN";
// A folder that stands for `/`, and holds what the program has made or changed.
inline constexpr const char* kUpperFolder = "upper";
// A folder for the overlay's marks on paths.
inline constexpr const char* kMarksFolder = "marks";
// An empty file, made just before the program's first run.
inline constexpr const char* kFirstRunFile = "first-run";

// The library makes these two as symbolic links, whose target is the message: one system call
// writes it, with no descriptor. This one holds a Cause's letter, then any detail.
inline constexpr const char* kStoppedLink = "stopped";
// The last path that the program looked at and that has changed since its first run began.
inline constexpr const char* kChangedLink = "changed";

// Why the library ended the program.
enum class Cause : char {
  kProcess = 'p',
  kSocket = 's',
  kSignal = 'k',
  kIpc = 'i',
  kDevice = 'd',      // the detail is its path
  kFolderMove = 'm',  // the detail is its path
  kNoCopy = 'c',      // the detail is its path
  kLongPath = 'l',
  kOtherCall = 'o',  // the detail is its number
  kNoFilter = 'f',
};

}  // namespace warpschool::dry_run
