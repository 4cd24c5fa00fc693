// The progress file is text: a line with the version, a line a lesson, and a line that shows that
// nothing was cut off. A lesson's fields have tabs between them, and "-" stands for an empty one.
// Version 1 lacks the last field, the stars.
//
//   warpschool progress 2
//   pitched-arrays   -   1,3   2   out-of-bounds   0
//   end
#include "course/progress.h"

#include <algorithm>

#include "os/error.h"
#include "os/file_lock.h"
#include "os/present_time.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

constexpr std::string_view kHeading = "warpschool progress ";
constexpr std::size_t kVersion = 2;
constexpr std::string_view kLastLine = "end";
constexpr std::size_t kFingerprintDigits = 16;
constexpr std::uintmax_t kMaxBytes = std::uintmax_t{1} << 20U;

void make_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error("cannot write {}: {}", display_path(folder), failure.message());
}

// `stem` with the present time, and with a count too if that name is taken.
fs::path dated_name(const fs::path& stem, std::string_view extension) {
  const std::string date = present_time("%Y%m%d-%H%M%S", TimeZone::kLocal);
  for (int count = 1;; ++count) {
    const std::string suffix = count == 1 ? "" : fmt::format("-{}", count);
    fs::path path = fmt::format("{}-{}{}{}", stem.string(), date, suffix, extension);
    if (!fs::exists(path)) return path;
  }
}

// 0 if the text is not a positive number.
std::size_t to_count(std::string_view text) { return std::max(to_int(text).value_or(0), 0); }

bool add_record(LessonRecords& records, const std::string& line, std::size_t version) {
  Strings fields = split(line, '\t');
  if (version < 2 && fields.size() == 5) fields.emplace_back("0");
  if (fields.size() != 6 || printable(line) != line) return false;
  for (std::string& field : fields) {
    if (field == "-") field.clear();
  }
  LessonRecord record{fields[1], {}, to_count(fields[3]), fields[4], to_count(fields[5])};
  if (record.stars > kMostStars || fields[5] != std::to_string(record.stars)) return false;
  for (const std::string& hint : split(fields[2], ',')) {
    if (record.hints_seen.emplace_back(to_count(hint)) == 0) return false;
  }
  const bool is_fingerprint =
      record.passed.size() == kFingerprintDigits &&
      record.passed.find_first_not_of("0123456789abcdef") == std::string::npos;
  return (record.passed.empty() || is_fingerprint) && record.next_hint != 0 &&
         records.emplace(fields[0], record).second;
}

std::string to_file_text(const LessonRecords& records) {
  const auto field = [](const std::string& text) { return text.empty() ? "-" : text; };
  std::string text = fmt::format("{}{}\n", kHeading, kVersion);
  for (const auto& [topic, record] : records) {
    if (record == LessonRecord{}) continue;
    Strings seen;
    for (const std::size_t hint : record.hints_seen) seen.push_back(std::to_string(hint));
    text +=
        fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", topic, field(record.passed), field(join(seen, ",")),
                    record.next_hint, field(record.hint_reason), record.stars);
  }
  return fmt::format("{}{}\n", text, kLastLine);
}

struct Reading {
  LessonRecords records;  // of a damaged file, those that are still whole
  bool damaged = false;
};

// Throws an Error for a file that may be sound, but that this program cannot read.
Reading read_records(const fs::path& file) {
  if (!fs::exists(file)) return {};
  if (!fs::is_regular_file(file) || fs::file_size(file) > kMaxBytes) return {{}, true};
  Strings lines = split(read_source(file).text, '\n');
  for (std::string& line : lines) line = std::string(trim(line));
  std::erase(lines, "");
  const bool headed = !lines.empty() && lines[0].starts_with(kHeading);
  const std::size_t version = headed ? to_count(lines[0].substr(kHeading.size())) : 0;
  if (version > kVersion) {
    throw Error("{} is from a newer release of the course; `make update` takes it",
                display_path(file));
  }
  Reading reading;
  std::size_t whole = 0;
  for (const std::string& line : lines) whole += add_record(reading.records, line, version) ? 1 : 0;
  reading.damaged = version == 0 || lines.back() != kLastLine || whole + 2 != lines.size();
  return reading;
}

}  // namespace

std::string fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:0{}x}", hash, kFingerprintDigits);
}

fs::path state_folder(const fs::path& course) { return course / ".warpschool"; }

fs::path saved_folder(const fs::path& course) { return state_folder(course) / "saved"; }

Descriptor take_turn(const fs::path& course) {
  make_folder(state_folder(course));
  const fs::path path = state_folder(course) / "lock";
  if (std::optional<Descriptor> lock = lock_file(path, std::chrono::seconds(10)))
    return std::move(*lock);
  throw Error("another warpschool holds {} and does not let go", display_path(path));
}

StagedFile stage_learners_file(const fs::path& course, const fs::path& file,
                               std::string_view bytes) {
  return {real_path(file), bytes, state_folder(course), Durability::kSurvivesPowerCut};
}

fs::path save_copy(const Lesson& lesson, std::string_view bytes) {
  const fs::path folder = saved_folder(lesson.course());
  make_folder(folder);
  fs::path copy = dated_name(folder / lesson.folder.filename(), ".cu");
  stage_learners_file(lesson.course(), copy, bytes).commit();
  return copy;
}

Progress::Progress(const fs::path& course, Warn warn)
    : course_(course), file_(state_folder(course) / "progress"), warn_(std::move(warn)) {}

LessonRecords Progress::read_and_mend() const {
  Reading reading = read_records(file_);
  if (reading.damaged) {
    const StagedFile mended = stage_learners_file(course_, file_, to_file_text(reading.records));
    const fs::path aside = dated_name(file_.string() + "-damaged", "");
    fs::rename(real_path(file_), aside);
    mended.commit();
    warn_(fmt::format(
        "the progress file was damaged, and is set aside as {}. The records of {} were rescued. "
        "Your exercises are as they were: check a lesson to record its pass again.",
        display_path(aside), counted(reading.records.size(), "lesson")));
  }
  return std::move(reading.records);
}

LessonRecords Progress::read() const {
  Reading reading;
  try {
    reading = read_records(file_);
    if (reading.damaged) {
      const Descriptor turn = take_turn(course_);
      return read_and_mend();
    }
  } catch (const std::runtime_error& error) {
    warn_(fmt::format("the progress file {}: {}", reading.damaged ? "is damaged" : "was not read",
                      error.what()));
  }
  return std::move(reading.records);
}

void Progress::change(const Lesson& lesson, const std::function<void(LessonRecord&)>& edit) const {
  try {
    const Descriptor turn = take_turn(course_);
    LessonRecords records = read_and_mend();
    LessonRecord& record = records[lesson.topic()];
    const LessonRecord before = record;
    edit(record);
    if (record != before) stage_learners_file(course_, file_, to_file_text(records)).commit();
  } catch (const std::runtime_error& error) {
    warn_(fmt::format("your progress was not recorded: {}", error.what()));
  }
}

Standing standing_of(const Lesson& lesson, const LessonRecords& records,
                     const std::optional<std::string>& starter) {
  const auto record = records.find(lesson.topic());
  const std::string passed = record == records.end() ? "" : record->second.passed;
  try {
    const std::string text = read_source(lesson.exercise()).text;
    if (passed.empty())
      return text == (starter ? *starter : lesson.starter()) ? Standing::kNew : Standing::kStarted;
    if (passed == fingerprint(text)) return Standing::kPassed;
  } catch (const Error&) {
    if (passed.empty()) return Standing::kNew;
  }
  return Standing::kEditedSincePass;
}

std::optional<fs::path> restore_starter(const Lesson& lesson) {
  if (lesson.starter_is_exercise()) {
    throw Error("lesson {} keeps no copy of its starter; its author can put one in {}",
                lesson.number, display_path(lesson.stored_starter()));
  }
  const std::string starter = lesson.starter();
  const Descriptor turn = take_turn(lesson.course());
  const StagedFile fresh = stage_learners_file(lesson.course(), lesson.exercise(), starter);
  std::optional<fs::path> saved;
  if (fs::exists(lesson.exercise())) {
    const std::string answer = read_file(lesson.exercise());
    if (answer == starter) return std::nullopt;
    saved = save_copy(lesson, answer);
  }
  fresh.commit();
  return saved;
}

}  // namespace warpschool
