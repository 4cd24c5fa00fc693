// Finds the table in a file that a spreadsheet saved, whatever its encoding and separator.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "grade/csv.h"
#include "os/files.h"

namespace warpschool {

// The header and the rows below it. `likeness_to_header` is 0 for a row that is none. The Error for
// a file with no header names the `examples` of headings.
std::vector<CsvRow> read_table(const fs::path& path,
                               const std::function<int(const Strings&)>& likeness_to_header,
                               const std::string& examples);

}  // namespace warpschool
