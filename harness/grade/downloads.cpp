// One pattern for each system. The more telling ones are tried first. Each takes the shortest name
// that fits, since the rest is the student's own choice and may look like a download's name too.
//
// The forms are those of Moodle's mod/assign/classes/downloader.php and Canvas's
// lib/content_zipper.rb. Both put a group's name in place of a student's. Moodle then gives the
// group's number, or none for its default group, and Canvas gives the id of one member.
#include "grade/downloads.h"

#include "grade/unpack.h"
#include "os/error.h"
#include "os/pattern.h"

namespace warpschool {
namespace {

// Canvas adds -1, -2 and at last a UUID to a name that the student has used before.
Attempt canvas_attempt(const std::string& name, const std::string& file_id) {
  static const Pattern kAdded(R"(^(.*?)-(?:\d+|[0-9a-f]{8}-[0-9a-f-]{27})(\.[\w.]+)$)");
  const std::optional<Match> match = kAdded.search(name);
  return {match ? match->groups[1] + match->groups[2] : name, fmt::format("{:0>24}", file_id)};
}

// In `team_1_123_456_a.cu` the 1 may end a group's name, or it may be the user's id, and then the
// file was called `456_a.cu`. This is the first reading, if it is the better one.
std::optional<Owner> canvas_name_with_number(const std::string& name, const Owner& other_reading,
                                             const Plausibility& plausibility) {
  static const Pattern kRest(R"(^(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html))$)");
  if (other_reading.late) return std::nullopt;
  const std::string start = other_reading.name + "_" + other_reading.id;
  const std::optional<Match> match = kRest.search(name.substr(start.size() + 1));
  if (!match) return std::nullopt;
  const Strings& part = match->groups;
  Owner owner{
      Origin::kCanvas, start, part[1], false, part[3] + part[4], canvas_attempt(part[3], part[2])};
  const int lead = plausibility ? plausibility(owner) - plausibility(other_reading) : 0;
  // Groups are counted from 1, and a site has more files than users.
  const std::size_t digits = other_reading.id.size();
  const bool sizes_fit = digits <= 2 && digits < part[1].size() && part[1].size() <= part[2].size();
  if (lead > 0 || (lead == 0 && sizes_fit)) return owner;
  return std::nullopt;
}

}  // namespace

std::optional<Owner> owner_in_download(const std::string& name, bool is_folder,
                                       const Plausibility& plausibility) {
  static const Pattern kMoodle(R"(^(.+?)(?:_(\d+))?_assignsubmission_(?:file|onlinetext)_?(.*)$)");
  static const Pattern kBlackboard(R"(^(.+?)_attempt_(\d{4}(?:-\d\d){5})_?(.*)$)");
  static const Pattern kAnonymous(R"(^((?:LATE|late)_)?anon_([^_]+)_(\d+)_(.+)$)");
  static const Pattern kCanvas(
      R"(^(.+?)(_LATE|_late)?_(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html))$)");
  if (const std::optional<Match> match = kMoodle.search(name)) {
    return Owner{Origin::kMoodle, match->groups[1], match->groups[2], false, match->groups[3]};
  }
  if (const std::optional<Match> match = kBlackboard.search(name)) {
    const Strings& part = match->groups;
    return Owner{Origin::kBlackboard, part[1], "", false, part[3], {"", part[2]}};
  }
  if (is_folder) return std::nullopt;
  if (const std::optional<Match> match = kAnonymous.search(name)) {
    const Strings& part = match->groups;
    return Owner{Origin::kCanvas,  "anon_" + part[2], "",
                 !part[1].empty(), part[4],           canvas_attempt(part[4], part[3])};
  }
  if (const std::optional<Match> match = kCanvas.search(name)) {
    const Strings& part = match->groups;
    const Owner owner{Origin::kCanvas,  part[1],           part[3],
                      !part[2].empty(), part[5] + part[6], canvas_attempt(part[5], part[4])};
    return canvas_name_with_number(name, owner, plausibility).value_or(owner);
  }
  return std::nullopt;
}

std::optional<Owner> owner_of(const std::string& name, bool is_folder,
                              const Plausibility& plausibility) {
  if (std::optional<Owner> owner = owner_in_download(name, is_folder, plausibility)) return owner;
  if (is_folder) return Owner{.name = name};
  if (!is_archive_name(name)) return std::nullopt;
  return Owner{.name = name.substr(0, name.size() - extension_of(name).size()), .own_name = name};
}

}  // namespace warpschool
