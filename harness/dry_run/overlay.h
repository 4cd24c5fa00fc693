// The file system as the program sees it in a dry run: its own changes, laid over the real files.
//
// The model and the terms are those of Linux's overlayfs (Documentation/filesystems/overlayfs.rst).
// The lower layer is the real file system, and is only read. The upper layer is a scratch folder.
// A file is copied up before it is changed, and a whiteout hides one that was removed. As there, a
// descriptor opened before a copy-up, or another hard link, still shows the lower file.
//
// Functions that return `long` give a negated errno on failure.
#pragma once

#include <sys/stat.h>

#include <string_view>

#include "dry_run/path.h"

namespace warpschool::dry_run {

// False if the scratch folder is not as protocol.h describes it.
bool start_overlay();

// The program's name for a path that the kernel gave, which may lie in the upper layer.
std::string_view without_upper(std::string_view path);

// The kernel's link to what a descriptor has open, or to the working folder for AT_FDCWD.
Path link_of(int descriptor);

// A name in a folder that exists. The name itself may not.
class Entry {
 public:
  // Walks the path through both layers, as path_resolution(7) describes.
  long find(int folder, const char* path, bool follow);
  // Goes from a folder to one of its names, following no link.
  long enter(std::string_view name);

  bool exists() const { return in_upper_ || in_lower_; }
  bool in_upper() const { return in_upper_; }
  bool in_lower() const { return in_lower_; }
  mode_t type() const { return type_; }
  bool is_folder() const { return type_ == S_IFDIR; }
  // A link in /proc to something with no path, such as a pipe. Only the kernel can follow it.
  bool is_nameless() const { return nameless_; }

  const char* upper() const { return path_.c_str(); }
  const char* lower() const;
  // Where it is to be read. A folder in both layers keeps the lower one's owner and permissions.
  const char* current() const {
    return in_upper_ && !(in_lower_ && is_folder()) ? upper() : lower();
  }

  // Checks that the program may add and remove names here, and gives the folder an upper layer.
  long prepare_parent() const;
  // For a regular file or a link. Ends the run if it cannot be done.
  void copy_up(bool with_contents = true);
  // Hides the lower entry and all below it.
  void white_out() const;

  // The program is about to learn of this entry, or of a folder's names. These report it if the
  // first run may have changed the answer.
  void notice() const;
  void notice_listing() const;

 private:
  void go_to_root();
  void make_upper_parents() const;
  Path lower_parent() const;
  bool read_link(Path& target);

  Path path_;  // in the upper layer; its tail is the path in the lower one
  mode_t type_ = 0;
  bool in_upper_ = false;
  bool in_lower_ = false;
  bool parent_in_lower_ = false;
  bool whited_out_ = false;
  bool nameless_ = false;
  bool through_proc_ = false;
};

}  // namespace warpschool::dry_run
