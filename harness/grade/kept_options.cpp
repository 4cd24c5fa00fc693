// .state/options has three fields for each option, each ended by a zero byte: its name, its value,
// and the name of the copy if the value is a file. Copies are named by their content and never
// removed, so no version of an instructor's file is lost.
#include "grade/kept_options.h"

#include <algorithm>

#include "grade/overrides.h"
#include "os/error.h"
#include "os/hash.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

constexpr const char* kRecordName = "options";
// In the record, in place of an option.
constexpr const char* kLatePolicy = "late";

struct Kept {
  std::string option;
  std::string value;
  std::string copy;
};

std::vector<Kept> kept_in(const Store& store) {
  const std::string text = store.recall(kRecordName).value_or("");
  std::vector<Kept> kept;
  Strings fields;
  for (std::size_t at = 0, end = 0; (end = text.find('\0', at)) != std::string::npos;
       at = end + 1) {
    fields.push_back(text.substr(at, end - at));
    if (fields.size() < 3) continue;
    kept.push_back({fields[0], fields[1], fields[2]});
    fields.clear();
  }
  return kept;
}

bool has(const std::vector<Kept>& kept, const std::string& option) {
  return std::ranges::find(kept, option, &Kept::option) != kept.end();
}

// Some options only make sense beside the one that they came with.
bool is_replaced(const std::string& option, const Arguments& given) {
  return given.has(option) || (option == "--lessons" && given.has("--assignment")) ||
         (option == "--partial-credit" && given.has("--assignment")) ||
         (option.ends_with("-column") && given.has("--roster"));
}

void tell(const std::string& text) { fmt::print(stderr, "{}\n", printable(text)); }

}  // namespace

Arguments with_kept_options(Arguments arguments) {
  const Arguments given = arguments;
  if (given.get("--out").empty() || !fs::exists(fs::path(given.get("--out")) / ".state")) {
    return arguments;
  }
  const Store store(given.get("--out"));
  const std::vector<Kept> kept = kept_in(store);
  const fs::path own = store.folder() / kOverridesFile;
  const bool is_filled_in = fs::exists(own) && read_file(own) != kNoOverrides;
  if (!is_filled_in && !has(kept, "--overrides") && !has(kept, kLatePolicy)) return arguments;
  for (const Kept& each : kept) {
    if (each.option == kLatePolicy || is_replaced(each.option, given)) continue;
    const bool is_gone = !each.copy.empty() && !fs::exists(each.value);
    const std::string value = is_gone ? (store.state() / each.copy).string() : each.value;
    arguments.given[each.option].push_back(value);
    tell(fmt::format("As in the last run: {}{}{}", each.option,
                     value.empty() ? "" : " " + (each.copy.empty() ? value : display_path(value)),
                     is_gone ? ", a copy of " + each.value + ", which is gone" : ""));
  }
  return arguments;
}

void keep_options(const Arguments& arguments, bool has_late_policy, const Store& store) {
  const std::vector<Kept> before = kept_in(store);
  std::vector<Kept> kept;
  if (has_late_policy) kept.push_back({kLatePolicy});
  for (const char* option : {"--assignment", "--roster", "--overrides"}) {
    for (const std::string& path : arguments.all(option)) {
      // A pipe cannot be read a second time, and the results' own overrides need no option.
      if (!fs::is_regular_file(path) || real_path(path) == store.folder() / kOverridesFile)
        continue;
      const std::string bytes = read_file(path);
      const std::string copy = "copy-" + content_hash(bytes) + fs::path(path).extension().string();
      if (store.recall(copy) != bytes) store.remember(copy, bytes);
      kept.push_back({option, real_path(path), copy});
      // If the file comes back, it is read again.
      for (const Kept& old : before) {
        if (real_path(path) == store.state() / old.copy) kept.back().value = old.value;
      }
    }
  }
  for (const char* option : {"--lessons", "--grade-column", "--feedback-column"}) {
    if (arguments.has(option)) kept.push_back({option, arguments.get(option)});
  }
  if (arguments.has("--partial-credit")) kept.push_back({"--partial-credit"});

  if (has(before, kLatePolicy) && !has_late_policy) {
    tell("This assignment has no [late], so the last run's policy for late work has ended.");
  }
  for (const Kept& old : before) {
    const bool stays = std::ranges::find(kept, old.value, &Kept::value) != kept.end();
    if (old.option == "--overrides" && !stays) {
      tell(fmt::format("The overrides of {} no longer apply.", display_path(old.value)));
    }
  }
  std::string text;
  for (const Kept& each : kept) text += each.option + '\0' + each.value + '\0' + each.copy + '\0';
  store.remember(kRecordName, text);
}

}  // namespace warpschool
