// Each separator is tried, and the one under which some row is most like a header is taken.
#include "grade/table_file.h"

#include "os/encoding.h"
#include "os/error.h"

namespace warpschool {
namespace {

// Excel's "Unicode Text" is UTF-16, and its plain "CSV" is in Windows' own encoding.
std::string text_of(const fs::path& path) {
  constexpr std::size_t kMaxBytes = 16 << 20;
  const std::string bytes = read_file(path, kMaxBytes);
  if (bytes.starts_with("PK\3\4")) throw Error("it is a workbook; save it as CSV");
  std::optional<std::string> text = decode_keeping_line_ends(bytes);
  if (!convert_encoding(*text, "UTF-8")) text = convert_encoding(*text, "WINDOWS-1252");
  if (!text || text->find('\0') != std::string::npos) throw Error("save it as CSV in UTF-8");
  return *text;
}

}  // namespace

std::vector<CsvRow> read_table(const fs::path& path,
                               const std::function<int(const Strings&)>& likeness_to_header,
                               const std::string& examples) {
  const std::string text = text_of(path);
  constexpr std::size_t kMaxTitleRows = 20;
  std::vector<CsvRow> table;
  std::string fault = "no row has a heading such as " + examples;
  int best = 0;
  for (const char separator : {',', ';', '\t', '|'}) try {
      const std::vector<CsvRow> rows = parse_csv(text, separator);
      for (std::size_t i = 0; i < std::min(rows.size(), kMaxTitleRows); ++i) {
        const int likeness = likeness_to_header(rows[i].cells);
        if (likeness <= best) continue;
        best = likeness;
        table.assign(rows.begin() + static_cast<std::ptrdiff_t>(i), rows.end());
      }
    } catch (const Error& error) {
      fault = error.what();
    }
  if (table.empty()) throw Error("{}", fault);
  return table;
}

}  // namespace warpschool
