// One person's exercise.cu, which browsers and editors may all be changing.
//
// A save names the revision that it was made from, and is refused if the file has changed since.
// Whichever text then gives way is kept in .warpschool/saved/. So is a browser's last save, if an
// editor writes over it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "course/lesson.h"
#include "web/json.h"

namespace warpschool::web {

// The same for a text with any line ends.
std::string revision_of(const Source& answer);

class AnswerFile {
 public:
  // The lesson's `folder` is the person's own. Until the file exists, it reads as the starter.
  AnswerFile(Lesson lesson, std::string starter)
      : lesson_(std::move(lesson)), starter_(std::move(starter)) {}

  [[nodiscard]] const Lesson& lesson() const { return lesson_; }
  [[nodiscard]] Source read() const;

  // Returns once the text is on the disk, or false if the file is not at revision `base`. With no
  // base it replaces whatever is there.
  [[nodiscard]] bool save(const std::string& text, const std::optional<std::string>& base) const;

  // Keeps a copy, unless there is an equal one. Throws a Refusal if there are too many.
  void set_aside(const std::string& bytes) const;
  // The newest first.
  [[nodiscard]] std::vector<fs::path> copies() const;

  // The unsaved edits that a page last sent, as it sent them, or null. A save ends them.
  [[nodiscard]] Json draft() const;
  void keep_draft(const Json& draft) const;

  // To be called when the file has changed.
  void keep_overwritten_save() const;

 private:
  [[nodiscard]] std::optional<std::string> bytes() const;
  [[nodiscard]] fs::path last_save() const;
  [[nodiscard]] fs::path draft_file() const;
  [[nodiscard]] bool has_copy_of(const std::string& bytes) const;
  // These two need the turn.
  void keep_copy(const std::string& bytes) const;
  void keep_last_save_unless(const std::optional<std::string>& present) const;

  Lesson lesson_;
  std::string starter_;
};

}  // namespace warpschool::web
