// Moodle gives a comment back unescaped and with other line ends, so one is known again by its
// letters and digits alone.
#include "grade/comments.h"

#include <cctype>

#include "grade/names.h"
#include "os/error.h"
#include "os/hash.h"
#include "report/markup.h"

namespace warpschool {
namespace {

constexpr const char* kRecordName = "comments";

std::string hash_of_letters(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isalnum(c) == 0; });
  return content_hash(text);
}

std::string lesson_line(const Gradebook::Column& column, const Gradebook::Cell& cell) {
  Strings parts = {fmt::format("Lesson {} ({}): {}, {}.", column.number, one_line(column.title),
                               cell.status, score_text(cell.points, column.points))};
  if (!cell.first.id.empty()) {
    parts.push_back(fmt::format(
        "{}: {}.", cell.first.line > 0 ? fmt::format("Line {}", cell.first.line) : "First finding",
        cell.first.message));
  }
  append(parts, cell.remarks);
  return join(parts, " ");
}

}  // namespace

Comments::Comments(const Gradebook& book) : book_(book) {
  for (std::string& hash : split(book.store->recall(kRecordName).value_or(""), '\n')) {
    written_.insert(std::move(hash));
  }
}

bool Comments::may_replace(const std::string& cell) const {
  return cell.empty() || written_.contains(hash_of_letters(cell));
}

std::string Comments::write_for(const Gradebook::Row& row) {
  Strings lines;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    lines.push_back(lesson_line(book_.columns[i], row.cells[i]));
  }
  append(lines, row.remarks);
  written_.insert(hash_of_letters(join(lines, "")));
  for (std::string& line : lines) line = markup_escaped(line);
  std::string html = join(lines, "<br>");
  // The worksheet that was written may itself be given as the next roster.
  written_.insert(hash_of_letters(html));
  return html;
}

void Comments::remember() const {
  book_.store->remember(kRecordName, join({written_.begin(), written_.end()}, "\n"));
}

}  // namespace warpschool
