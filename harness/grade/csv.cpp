// RFC 4180, with any separator.
#include "grade/csv.h"

#include <algorithm>

#include "os/error.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

// Takes a quoted part from the front of `text`, just after its opening quote.
std::string take_quoted(std::string_view& text, int line) {
  std::string content;
  while (true) {
    const std::size_t quote = text.find('"');
    if (quote == std::string_view::npos) throw Error("a quote in line {} is never closed", line);
    content += text.substr(0, quote);
    text.remove_prefix(quote + 1);
    if (!text.starts_with('"')) return content;
    content += '"';
    text.remove_prefix(1);
  }
}

std::string in_quotes(const std::string& value) {
  return "\"" + replace_all(value, "\"", "\"\"") + "\"";
}

// Moves one cell from the front of `text` to `row`. The separator or line end after it stays.
void take_cell(std::string_view& text, char separator, int& line, CsvRow& row) {
  const std::size_t start = text.find_first_not_of(separator == '\t' ? " " : " \t");
  const bool quoted = start != std::string_view::npos && text[start] == '"';
  std::string value;
  if (quoted) {
    text.remove_prefix(start + 1);
    value = take_quoted(text, line);
    line += static_cast<int>(std::ranges::count(value, '\n'));
  }
  const std::string_view rest =
      text.substr(0, text.find_first_of(std::string{separator, '\r', '\n'}));
  text.remove_prefix(rest.size());
  // Space after a closing quote is only layout.
  if (!quoted || !trim(rest).empty()) value += rest;
  row.cells.emplace_back(trim(replace_all(value, "\u00a0", " ")));
  row.as_written.push_back(quoted ? in_quotes(value) : csv_cell(value));
}

// Past a separator or a line end.
void skip_delimiter(std::string_view& text) {
  text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
}

bool starts_a_formula(std::string_view cell) {
  return std::ranges::any_of(Strings{"=", "+", "-", "@", "＝", "＋", "－", "＠"},
                             [&](const std::string& sign) { return trim(cell).starts_with(sign); });
}

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  int line = 1;
  std::size_t cells = 0;
  const std::string empty_cells = {separator, ' '};
  while (!text.empty()) {
    // A spreadsheet may save a million empty rows, which do not count.
    const std::size_t first = text.find_first_not_of(empty_cells);
    if (first == std::string_view::npos) break;
    if (text[first] == '\r' || text[first] == '\n') {
      text.remove_prefix(first);
      skip_delimiter(text);
      ++line;
      continue;
    }
    CsvRow row{line};
    for (bool more = true; more;) {
      if (++cells > kMostCells) throw Error("it has more than {} cells", kMostCells);
      take_cell(text, separator, line, row);
      more = text.starts_with(separator);
      skip_delimiter(text);
    }
    ++line;
    if (!join(row.cells, "").empty()) rows.push_back(std::move(row));
  }
  return rows;
}

std::string csv_cell(const std::string& value) {
  return value.find_first_of(",;\"\r\n") == std::string::npos ? value : in_quotes(value);
}

std::string csv_text_cell(const std::string& text) {
  std::string cell = replace_all(replace_all(printable(text), "\n", " "), "\t", " ");
  // Where `;` is the separator, what follows one becomes a cell of its own.
  for (const char* sign : {"=", "+", "-", "@"}) {
    cell = replace_all(std::move(cell), fmt::format(";{}", sign), fmt::format(";'{}", sign));
  }
  return csv_cell(starts_a_formula(cell) ? "'" + cell : cell);
}

std::string csv_line(const Strings& cells) {
  Strings written;
  for (const std::string& cell : cells) written.push_back(csv_text_cell(cell));
  return join(written, ",") + "\n";
}

}  // namespace warpschool
