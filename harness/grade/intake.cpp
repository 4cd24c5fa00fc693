// The first part of each path says whose it is. Each student's uploads then go to the sorter.
#include "grade/intake.h"

#include <algorithm>
#include <tuple>

#include "grade/blackboard.h"
#include "grade/sorter.h"
#include "os/encoding.h"
#include "os/error.h"

namespace warpschool {
namespace {

constexpr Allowance kForClass{500'000, 8192};

std::string first_part(const std::string& path) { return path.substr(0, path.find('/')); }

std::string after_first_part(const std::string& path) {
  return contains(path, "/") ? path.substr(path.find('/') + 1) : "";
}

// Zipping a class's folder, and not what is in it, puts one more folder round everything.
void remove_wrapper(std::vector<Entry>& entries, const Placer& placer) {
  std::set<std::string> inner;
  for (const Entry& entry : entries) {
    const std::string rest = after_first_part(entry.name);
    if (first_part(entry.name) != first_part(entries[0].name) || rest.empty() ||
        placer.is_lessons_folder(first_part(rest))) {
      return;
    }
    if (owner_of(first_part(rest), contains(rest, "/"))) inner.insert(first_part(rest));
  }
  // One folder with one folder in it is as likely a class of one.
  if (inner.empty() || (inner.size() == 1 && !owner_in_download(*inner.begin(), false))) return;
  if (owner_in_download(first_part(entries[0].name), true)) return;
  for (Entry& entry : entries) entry.name = after_first_part(entry.name);
}

std::vector<Entry> top_level(const fs::path& path, Unpacker& unpacker) try {
  if (fs::is_directory(path)) return list_folder(path);
  Allowance allowance = kForClass;
  return unpacker.unpack(path, allowance);
} catch (const Unreadable& unreadable) {
  throw Error("cannot read {}: {}", display_path(path), unreadable.reason);
}

// The start of a receipt for each ASSIGNMENT_USER of Blackboard's, or nothing if it has none.
std::map<std::string, std::string> receipts_among(const std::vector<Entry>& entries) {
  constexpr std::size_t kHeadBytes = 2000;
  std::map<std::string, std::string> receipts;
  for (const Entry& entry : entries) {
    const std::optional<Owner> owner = owner_in_download(first_part(entry.name), true);
    if (!owner || owner->origin != Origin::kBlackboard) continue;
    std::string& receipt = receipts[owner->name];
    if (entry.name != owner->name + "_attempt_" + owner->attempt.time + ".txt") continue;
    try {
      receipt = decode_text(read_entry(entry)).substr(0, kHeadBytes);
    } catch (const std::runtime_error&) {
      continue;  // The user's name is then found as if there were no receipt.
    }
  }
  return receipts;
}

Class class_of_one(const std::string& name, const fs::path& path, const Placer& placer,
                   const Store& store) {
  const Entry entry{fs::is_directory(path) ? "" : path.filename(), path};
  return {{sorted({name}, {{entry}}, placer, store)}};
}

}  // namespace

Class take_in(const fs::path& given, const std::string& sole_student,
              const Plausibility& plausibility, const Placer& placer, const Store& store) {
  const fs::path path = real_path(given);
  if (!fs::exists(path)) throw Error("there is no file or folder {}", given.string());
  if (!sole_student.empty()) return class_of_one(sole_student, path, placer, store);
  if (extension_of(path.string()) == ".cu") return class_of_one(path.stem(), path, placer, store);

  Unpacker unpacker;
  std::vector<Entry> entries = top_level(path, unpacker);
  const auto is_work = [&](const Entry& entry) {
    return placer.is_lessons_folder(first_part(entry.name));
  };
  if (std::ranges::any_of(entries, is_work)) {
    return class_of_one(fs::is_directory(path) ? path.filename() : path.stem(), path, placer,
                        store);
  }
  if (!fs::is_directory(path)) remove_wrapper(entries, placer);

  const std::map<std::string, BlackboardUser> users = blackboard_users(receipts_among(entries));
  Class result;
  using Key = std::tuple<std::string, Origin, std::string>;
  std::map<Key, std::pair<Student, std::vector<Upload>>> by_owner;
  for (Entry& entry : entries) {
    if (entry.file == store.folder()) continue;
    const std::string top = first_part(entry.name);
    const bool is_folder = top != entry.name || fs::is_directory(entry.file);
    const std::optional<Owner> owner =
        top.empty() || top == ".." ? std::nullopt : owner_of(top, is_folder, plausibility);
    if (!owner) {
      const std::string reason = "it is in no student's folder, and its name is not a download's";
      result.strays.push_back({entry.name, entry.refusal.empty() ? reason : entry.refusal});
      continue;
    }
    const BlackboardUser* user =
        owner->origin == Origin::kBlackboard ? &users.at(owner->name) : nullptr;
    const std::string& name = user == nullptr ? owner->name : user->name;
    auto& [student, uploads] = by_owner[{name, owner->origin, owner->id}];
    student = {name, owner->origin, owner->id, student.late || owner->late};
    if (user != nullptr && user->is_guess) student.prefixed_name = owner->name;
    if (user != nullptr || owner->origin == Origin::kFolder) student.username = name;
    entry.name = joined(owner->own_name, after_first_part(entry.name));
    uploads.push_back({std::move(entry), owner->attempt});
  }
  for (auto& [key, work] : by_owner) {
    result.students.push_back(sorted(std::move(work.first), work.second, placer, store));
  }
  return result;
}

}  // namespace warpschool
