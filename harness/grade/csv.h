// Tables as spreadsheets save and open them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/text.h"

namespace warpschool {

struct CsvRow {
  int line = 0;
  Strings cells;       // without quotes, and without the space around them
  Strings as_written;  // each cell whole, in the form that it needs between commas
};

inline constexpr std::size_t kMostCells = 1'000'000;

// Leaves out empty rows. Throws an Error at a quote that is never closed, or past kMostCells.
std::vector<CsvRow> parse_csv(std::string_view text, char separator);

// A cell that holds exactly `value`, in quotes if it needs them.
std::string csv_cell(const std::string& value);

// A cell for text that somebody else chose. It is on one line, and is marked as text wherever a
// spreadsheet would see a formula (OWASP, "CSV Injection").
std::string csv_text_cell(const std::string& text);

// One line of text cells.
std::string csv_line(const Strings& cells);

}  // namespace warpschool
