// The names in a class's download, a line each, and the same bytes as its roster.
#include <sys/mman.h>

#include <clocale>

#include "grade/blackboard.h"
#include "grade/csv.h"
#include "grade/downloads.h"
#include "grade/grade_column.h"
#include "grade/matching.h"
#include "grade/names.h"
#include "grade/placement.h"
#include "grade/roster.h"
#include "grade/unpack.h"
#include "os/descriptor.h"
#include "os/error.h"
#include "os/unicode.h"
#include "tests/fuzz/target.h"

namespace warpschool::fuzz {
namespace {

void try_name(const std::string& name, std::vector<Student>& students) {
  static const Placer placer({find_lesson(WARPSCHOOL_TEST_COURSE, "1")}, {});
  const Placement placement = placer.place(name, name);
  require((placement.grounds == Placement::kNone) == !placement.why_not.empty(),
          "a file is placed, or there is a reason");
  for (const std::string& word : folded_words(name)) {
    require(!word.empty() && word.find_first_of("/.") == std::string::npos,
            "the words of a name are safe in a file's name");
  }
  const std::string line = one_line(name);
  require(printable(line) == line && !contains(line, "\n"), "a name fits one line");
  const std::vector<CsvRow> rows = parse_csv(csv_line({"a", name, "z"}), ',');
  require(rows.size() == 1 && rows[0].cells.size() == 3, "a name stays in its cell");
  require(!rows[0].cells[1].starts_with('='), "a name is no formula");
  if (const std::optional<Owner> owner = owner_of(name, extension_of(name).empty())) {
    students.push_back({owner->name, owner->origin, owner->id});
  }
}

std::optional<Roster> as_roster(std::string_view bytes) try {
  static const Descriptor file(memfd_create("roster", 0));
  const fs::path path = fmt::format("/proc/self/fd/{}", file.get());
  write_file(path, bytes);
  return Roster(path, "");
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

void try_input(std::string_view bytes) {
  static const char* const locale = std::setlocale(LC_CTYPE, "C.UTF-8");
  require(locale != nullptr, "the grader's locale exists");
  std::vector<Student> students;
  for (const std::string& name : split(bytes, '\n')) try_name(name, students);
  std::map<std::string, std::string> receipts;
  for (const Student& student : students) receipts[student.name] = bytes;
  for (const auto& [name, user] : blackboard_users(receipts)) {
    require(name.ends_with(user.name), "a Blackboard user's name is the end of the file's");
  }
  const std::optional<Roster> roster = as_roster(bytes);
  if (!roster) return;
  const GradeColumn column = find_grade_column(*roster, "Lab 1", "", "");
  require(column.maximum.value_or(1) > 0, "marks are scaled to a positive maximum");
  for (const Roster::Line& line : roster->lines()) {
    const std::vector<CsvRow> again = parse_csv(join(line.as_written, ",") + ",z", ',');
    require(again.size() == 1 && again[0].cells.size() == roster->headings().size() + 1,
            "a line that is written back keeps its cells");
  }
  match_to_roster(*roster, students);
  std::set<std::size_t> linked;
  for (const Student& student : students) {
    require(!student.roster_row || linked.insert(*student.roster_row).second,
            "no two students share a row of the roster");
  }
}

}  // namespace warpschool::fuzz
