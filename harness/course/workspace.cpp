// An edited file is never written or removed, and is moved only by a rename. Any other file is
// replaced by a rename, and the record last of all.
#include "course/workspace.h"

#include <algorithm>
#include <map>

#include "course/progress.h"
#include "os/encoding.h"
#include "os/error.h"
#include "os/staged_file.h"

namespace warpschool {
namespace {

constexpr const char* kRecordName = ".warpschool-files";

// By the path within the workspace.
using Fingerprints = std::map<std::string, std::string>;

// Git and editors change line ends on their own.
std::string fingerprint_of(const fs::path& file) {
  return fingerprint(decode_text(read_file(file)));
}

Fingerprints fingerprints_in(const fs::path& release) {
  Fingerprints files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(release)) {
    if (entry.is_regular_file())
      files[entry.path().lexically_relative(release)] = fingerprint_of(entry);
  }
  return files;
}

// A line that is damaged is left out, and its file then counts as edited.
Fingerprints read_record(const fs::path& workspace) {
  Fingerprints files;
  for (const std::string& line : split(read_source(workspace / kRecordName).text, '\n')) {
    const std::size_t tab = line.find('\t');
    if (tab == std::string::npos) continue;
    const std::string name = line.substr(tab + 1);
    if (is_inside(real_path(workspace / name), workspace)) files[name] = line.substr(0, tab);
  }
  return files;
}

void replace_whole(const fs::path& workspace, const fs::path& name, std::string_view bytes) {
  fs::create_directories(state_folder(workspace));
  fs::create_directories((workspace / name).parent_path());
  StagedFile(workspace / name, bytes, state_folder(workspace)).commit();
}

void write_record(const fs::path& workspace, const Fingerprints& files) {
  std::string text = "What `warpschool init` put here. Keep this file with your answers.\n";
  for (const auto& [name, print] : files) text += fmt::format("{}\t{}\n", print, name);
  replace_whole(workspace, kRecordName, text);
}

void claim_folder(const fs::path& workspace) {
  std::error_code failure;
  fs::create_directories(workspace, failure);
  if (failure) throw Error("cannot make the folder {}: {}", workspace.string(), failure.message());
  if (fs::exists(workspace / kRecordName)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(workspace)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    throw Error("{} is not a workspace, and not empty; name a new folder", workspace.string());
  }
  write_record(workspace, {});
}

bool is_exercise(const fs::path& name) { return name.filename() == "exercise.cu"; }

// "lessons/02-pitched-arrays/exercise.cu" is "02" and "pitched-arrays".
std::pair<std::string, std::string> number_and_topic(const fs::path& exercise) {
  const std::string folder = exercise.parent_path().filename();
  const std::size_t dash = folder.find('-');
  return {folder.substr(0, dash), folder.substr(dash + 1)};
}

class Renewer {
 public:
  Renewer(fs::path release, fs::path workspace)
      : release_(std::move(release)),
        workspace_(std::move(workspace)),
        before_(read_record(workspace_)),
        after_(fingerprints_in(release_)) {}

  Renewal renew() {
    for (const auto& [name, print] : Fingerprints(before_)) {
      if (!after_.contains(name) && fs::is_regular_file(workspace_ / name)) withdraw(name);
    }
    for (const auto& [name, print] : after_) deliver(name);
    write_record(workspace_, after_);
    return renewal_;
  }

 private:
  // An empty file holds no work, and is what a power cut can leave.
  bool is_edited(const std::string& name) {
    const fs::path file = workspace_ / name;
    if (!fs::exists(file)) return false;
    return !fs::is_regular_file(file) ||
           (!fs::is_empty(file) && fingerprint_of(file) != before_[name]);
  }

  // Where the release has this exercise's lesson under another number, if nothing there is edited.
  std::string new_place_of(const std::string& name) {
    const auto place = std::ranges::find_if(after_, [&](const auto& file) {
      return is_exercise(file.first) &&
             number_and_topic(file.first).second == number_and_topic(name).second;
    });
    return is_exercise(name) && place != after_.end() && !is_edited(place->first) ? place->first
                                                                                  : "";
  }

  void withdraw(const std::string& name) {
    const fs::path file = workspace_ / name;
    if (!is_edited(name)) {
      fs::remove(file);
    } else if (const std::string place = new_place_of(name); !place.empty()) {
      fs::create_directories((workspace_ / place).parent_path());
      fs::rename(file, workspace_ / place);
      before_[place] = before_[name];
      renewal_.notes.push_back(
          fmt::format("Its lesson has a new number, so {} is now {}.", name, place));
    } else {
      renewal_.notes.push_back(fmt::format("{} is gone from the course, and yours is kept.", name));
      return;
    }
    ++renewal_.changed;
    std::error_code not_empty;
    fs::remove(file.parent_path(), not_empty);
  }

  void deliver(const std::string& name) {
    const fs::path file = workspace_ / name;
    if (fs::is_regular_file(file) && fingerprint_of(file) == after_[name]) return;
    if (!is_edited(name)) {
      replace_whole(workspace_, name, read_file(release_ / name));
      ++renewal_.changed;
    } else if (before_[name] != after_[name]) {
      renewal_.notes.push_back(
          fmt::format("The release changes {}, and yours is kept. To take the new one: {}", name,
                      is_exercise(name) ? "make reset N=" + number_and_topic(name).first
                                        : "rename yours, and run this again"));
    }
  }

  fs::path release_;
  fs::path workspace_;
  Fingerprints before_;
  Fingerprints after_;
  Renewal renewal_;
};

}  // namespace

fs::path enclosing_workspace() {
  std::error_code unreadable;
  for (fs::path folder = fs::current_path(unreadable); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / kRecordName, unreadable)) return folder;
  }
  return {};
}

Renewal take_release(const fs::path& release, const fs::path& workspace) {
  claim_folder(workspace);
  return Renewer(release, workspace).renew();
}

}  // namespace warpschool
