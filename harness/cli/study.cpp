// Hints come in turn, each once before any comes again, but a finding can bring its own forward.
#include "cli/study.h"

#include <algorithm>
#include <utility>

#include "cli/hint_fit.h"
#include "os/error.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

bool has_seen(const LessonRecord& record, std::size_t hint) {
  return std::ranges::find(record.hints_seen, hint) != record.hints_seen.end();
}

// The next that has not been seen, going round; once all have been, simply the next.
std::size_t hint_after(std::size_t shown, const LessonRecord& record, std::size_t count) {
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t hint = (shown + step) % count + 1;
    if (!has_seen(record, hint)) return hint;
  }
  return shown % count + 1;
}

}  // namespace

void record_verdict(const Progress& progress, const Lesson& lesson, const Source& answer,
                    const Verdict& verdict) {
  if (verdict.result == Result::kUnsupported) return;
  const std::string text = fingerprint(answer.text);
  const bool passed = verdict.result == Result::kPass;
  // Someone who has not begun has no trouble in particular, and a typing slip says nothing of it.
  const bool telling = verdict.result == Result::kFail ||
                       (verdict.result == Result::kBlanks && answer.text != lesson.starter());
  const std::size_t fitting =
      telling ? fitting_hint(lesson.manifest, verdict.findings.at(0), answer) : 0;
  progress.change(lesson, [&](LessonRecord& record) {
    // A text that once passed can fail on another seed, or under a new release's cases.
    if (passed || record.passed == text) record.passed = passed ? text : "";
    if (verdict.rating) record.stars = std::max(record.stars, verdict.rating->stars());
    if (verdict.result == Result::kCompileError) return;
    const bool fits = fitting != 0 && !has_seen(record, fitting);
    if (fits) {
      record.next_hint = fitting;
    } else if (!record.hint_reason.empty()) {
      record.next_hint =
          hint_after(0, record, std::max<std::size_t>(lesson.manifest.hints.size(), 1));
    }
    record.hint_reason = fits ? name_of(verdict.findings[0].id) : "";
  });
}

std::string hint_text(const Lesson& lesson, std::size_t number, const std::string& remark) {
  const Strings& hints = lesson.manifest.hints;
  return printable(
      fmt::format("Hint {} of {}{}: {}\n", number, hints.size(), remark, hints.at(number - 1)));
}

std::string take_next_hint(const Progress& progress, const Lesson& lesson) {
  const std::size_t count = lesson.manifest.hints.size();
  if (count == 0) return "This lesson has no hints.\n";
  std::string text;
  const auto take = [&](LessonRecord& record) {
    const std::size_t number = std::min(record.next_hint, count);
    const std::string reason = std::exchange(record.hint_reason, "");
    text = hint_text(lesson, number, reason.empty() ? "" : fmt::format(", for your `{}`", reason));
    if (!has_seen(record, number)) record.hints_seen.push_back(number);
    record.next_hint = hint_after(number, record, count);
  };
  progress.change(lesson, take);
  // Where nothing can be written, the hint that is due is still given.
  if (text.empty()) take(progress.read()[lesson.topic()]);
  return text;
}

std::string left_to_earn(const Progress& progress, const Lesson& lesson) {
  const LessonRecord record = progress.read()[lesson.topic()];
  if (record.passed.empty()) return fmt::format("You have not passed lesson {} yet", lesson.number);
  const std::size_t most = lesson.manifest.stars ? lesson.manifest.stars->within.size() : 0;
  if (record.stars >= most) return "";
  return fmt::format("Lesson {} has {} left to earn", lesson.number,
                     counted(most - record.stars, "star"));
}

}  // namespace warpschool
