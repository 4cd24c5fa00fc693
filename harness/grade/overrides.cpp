// A misspelt heading would silently leave a decision out, so each must be a known one.
#include "grade/overrides.h"

#include <algorithm>
#include <map>

#include "grade/names.h"
#include "grade/table_file.h"
#include "os/error.h"
#include "os/pattern.h"
#include "os/spelling.h"

namespace warpschool {
namespace {

// The heading of kNoOverrides that another stands for; empty for none.
std::string meaning_of(const std::string& heading) {
  static const std::map<std::string, Strings> kSpellings = {
      {"student", {"name", "fullname", "id", "studentid", "email", "emailaddress", "username"}},
      {"lesson", {}},
      {"points", {"mark", "grade", "score"}},
      {"due", {"deadline", "extension", "duedate"}},
      {"submitted", {"submittedat", "submissiontime"}},
      {"comment", {"comments", "feedback"}},
      {"note", {"notes", "reason"}}};
  const std::string word = folded(heading);
  for (const auto& [meaning, others] : kSpellings) {
    if (word == meaning || is_one_of(word, others)) return meaning;
  }
  return "";
}

void read_points(const std::string& cell, Override& line) {
  // Three decimals could be thousands, and a sign could mean a change.
  static const Pattern kPoints(R"(^(\d{1,7})(?:[.,](\d{1,2}))? *(%)?$)");
  const std::optional<Match> match = kPoints.search(cell);
  if (!match) {
    throw Error("the points are `{}`; give the new mark, such as 7.5 or 75%", one_line(cell));
  }
  line.points = std::stod(match->groups[1] + "." + match->groups[2]);
  line.is_percentage = !match->groups[3].empty();
}

class Reader {
 public:
  explicit Reader(fs::path course) : course_(std::move(course)) {}

  void take_header(const Strings& headings) {
    const Strings known = split(trim(kNoOverrides), ',');
    for (const std::string& heading : headings) {
      const std::string meaning = meaning_of(heading);
      if (meaning.empty() && !heading.empty()) {
        throw Error("unknown heading `{}`; the nearest is `{}`", one_line(heading),
                    nearest(folded(heading), known));
      }
      if (!meaning.empty() && meaning != "student" && is_one_of(meaning, meanings_)) {
        throw Error("two columns give `{}`", meaning);
      }
      meanings_.push_back(meaning);
    }
  }

  Override take_line(const Strings& cells) {
    Override line;
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (!cells[at].empty())
        take_cell(at < meanings_.size() ? meanings_[at] : "", cells[at], line);
    }
    if (line.keys.empty()) throw Error("it names no student");
    return line;
  }

 private:
  void take_cell(const std::string& meaning, const std::string& cell, Override& line) {
    if (meaning == "student") {
      // grades.csv has this mark before a name that looks like a formula.
      line.keys.push_back(cell.substr(cell.size() > 1 && cell[0] == '\'' ? 1 : 0));
    } else if (meaning == "lesson") {
      if (is_one_of(lower_case(cell), {"total", "all"})) return;
      if (!lessons_.contains(cell)) lessons_.emplace(cell, find_lesson(course_, cell).number);
      line.lesson = lessons_.at(cell);
    } else if (meaning == "points") {
      read_points(cell, line);
    } else if (meaning == "due") {
      line.is_never_late = lower_case(cell) == "any";
      if (!line.is_never_late) line.due = read_moment(cell, DateAlone::kMeansItsEnd);
    } else if (meaning == "submitted") {
      line.submitted = read_moment(cell, DateAlone::kIsRefused);
    } else if (meaning == "comment") {
      line.comment = one_line(cell);
    } else if (meaning != "note") {  // A note is for the instructor alone.
      throw Error("`{}` is under no heading; a cell with a comma needs quotes", one_line(cell));
    }
  }

  fs::path course_;
  Strings meanings_;  // by column
  std::map<std::string, int> lessons_;
};

}  // namespace

std::vector<Override> read_overrides(const fs::path& path, const fs::path& course) {
  std::string place = display_path(path);
  try {
    if (fs::is_regular_file(path) && fs::is_empty(path)) return {};
    const auto likeness_to_header = [](const Strings& cells) {
      return static_cast<int>(std::ranges::count_if(
          cells, [](const std::string& cell) { return !meaning_of(cell).empty(); }));
    };
    const std::vector<CsvRow> table = read_table(path, likeness_to_header, "student or points");
    Reader reader(course);
    std::vector<Override> lines;
    for (const CsvRow& row : table) {
      place = fmt::format("{}:{}", display_path(path), row.line);
      if (&row == table.data()) {
        reader.take_header(row.cells);
      } else {
        lines.emplace_back(reader.take_line(row.cells)).place = place;
      }
    }
    return lines;
  } catch (const Error& error) {
    throw Error("{}: {}", place, error.what());
  }
}

}  // namespace warpschool
