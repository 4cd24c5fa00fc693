// A title, a body that scrolls, and four rows below it: the result, the file, the progress, the
// keys.
#include "cli/watch_screen.h"

#include <algorithm>

#include "cli/terminal.h"
#include "os/error.h"
#include "os/unicode.h"
#include "report/pictures.h"
#include "report/report.h"

namespace warpschool {
namespace {

// `left` and `right` at the two ends of a row; `left` alone if both do not fit.
std::string spread(const std::string& left, const std::string& right, std::size_t width,
                   char filler = ' ') {
  const std::size_t used = columns_of(left) + columns_of(right);
  return used < width ? left + std::string(width - used, filler) + right : left;
}

}  // namespace

void WatchScreen::turn_to(View view) {
  view_ = view;
  top_ = 0;
}

void WatchScreen::move(std::ptrdiff_t steps) {
  std::size_t& place = view_ == View::kList ? choice : top_;
  place = static_cast<std::size_t>(std::max<std::ptrdiff_t>(0, std::ptrdiff_t(place) + steps));
  choice = std::min(choice, lessons.size() - 1);
}

std::size_t WatchScreen::body_height() {
  constexpr std::size_t kOtherRows = 5;
  return std::max(Terminal::size().rows, kOtherRows) - kOtherRows;
}

std::string WatchScreen::opening_text() const {
  const Verdict& verdict = *judged.verdict;
  if (verdict.result == Result::kPass) {
    return palette_.good(first_to_do(lessons) == nullptr
                             ? "You have passed every lesson."
                             : "Press n for the next lesson, or go on experimenting here.") +
           "\n\n";
  }
  if (verdict.result != Result::kBlanks) return "";
  return "Read the lesson, fill in the blanks, and save.\n\n";
}

Strings WatchScreen::verdict_rows(std::size_t width) const {
  std::string text;
  if (!warning.empty()) {
    text += palette_.of(Severity::kWarning, "warning") + ": " + printable(warning) + "\n\n";
  }
  if (!notice.empty()) text += palette_.of(Severity::kNote, notice) + "\n\n";
  if (judged.verdict) text += opening_text() + to_panel(*judged.verdict, colour_, width);
  Strings rows = fold_lines(text + printable(judged.error), width);
  while (!rows.empty() && rows.back().empty()) rows.pop_back();
  return rows;
}

Strings WatchScreen::picture_rows(std::size_t width) const {
  std::string picture;
  for (const Diagnosis& finding : judged.verdict->findings) {
    if (picture.empty()) picture = picture_text(finding, *judged.verdict, palette_);
  }
  const std::string page = judged.page.empty() ? "Tracing the run for its page..." : judged.page;
  return fold_lines(palette_.of(Severity::kNote, printable(page)) + "\n\n" + picture, width);
}

// Scrolls as far as it must to show the choice, and the heading above it.
Strings WatchScreen::list_rows() {
  Strings rows;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    if (i == choice) top_ = std::min(top_, rows.size());
    if (!lessons[i].part.empty()) rows.push_back(palette_.strong(lessons[i].part));
    rows.push_back((i == choice ? palette_.strong("> ") : "  ") + listed_text(lessons[i], colour_));
    if (i == choice) top_ = std::max(top_, rows.size() - std::min(rows.size(), body_height()));
  }
  return rows;
}

std::string WatchScreen::title_row(std::size_t width) const {
  const std::string title = fmt::format("Lesson {}: {}", lesson.number, lesson.manifest.title);
  const std::optional<Verdict>& verdict = judged.verdict;
  return spread(
      palette_.strong(printable(replace_all(title, "\n", " "))),
      !verdict ? ""
               : fmt::format("{}, seed {}", verdict->device.gpu ? "GPU and simulator" : "simulator",
                             verdict->seed),
      width);
}

std::string WatchScreen::status_row(std::size_t width, std::size_t rows_below,
                                    bool checking) const {
  std::string status = palette_.of(Severity::kWarning, "Could not check");
  if (judged.verdict) status = result_text(*judged.verdict, colour_);
  if (checking) status = palette_.of(Severity::kNote, "Checking...");
  std::string more = top_ == 0 ? "" : " more above --";
  if (rows_below != 0) more = fmt::format(" {} below --", counted(rows_below, "line"));
  return spread("-- " + status + " ", more, width, '-');
}

// A long path loses its start, which says least.
std::string WatchScreen::file_row(std::size_t width) const {
  std::string path = printable(replace_all(display_path(lesson.exercise()), "\n", " "));
  for (std::size_t slash = 0;
       columns_of("Edit " + path) > width && (slash = path.find('/', 4)) != std::string::npos;) {
    path.replace(0, slash, "...");
  }
  return spread("Edit " + palette_.strong(path), " Read README.md beside it", width);
}

std::string WatchScreen::keys_row() const {
  Strings keys = {"q quit",    "h hint",        "n next",       "l list",
                  "p picture", "r check again", "arrows scroll"};
  if (view_ == View::kList) keys = {"q quit", "arrows choose", "enter open", "l back"};
  if (view_ == View::kPicture) keys = {"q quit", "h hint", "p back", "arrows scroll"};
  Strings shown;
  for (const std::string& key : keys) {
    const std::size_t gap = key.find(' ');
    shown.push_back(palette_.margin(key.substr(0, gap)) + key.substr(gap));
  }
  return join(shown, "   ");
}

Strings WatchScreen::rows(bool checking) {
  const auto [width, height] = Terminal::size();
  const Strings body = view_ == View::kList      ? list_rows()
                       : view_ == View::kPicture ? picture_rows(width)
                                                 : verdict_rows(width);
  const std::size_t shown = std::min(body.size(), body_height());
  top_ = std::min(top_, body.size() - shown);
  Strings rows = {title_row(width)};
  for (std::size_t i = 0; i < body_height(); ++i) rows.push_back(i < shown ? body[top_ + i] : "");
  append(rows, {status_row(width, body.size() - shown - top_, checking), file_row(width),
                progress_text(lessons, colour_), keys_row()});
  if (rows.size() > height) rows.erase(rows.begin());
  return rows;
}

}  // namespace warpschool
