// Finds the table in a file, tells which system wrote it, and reads the people and their groups.
//
// The systems' forms are those of Canvas's lib/gradebook_exporter.rb and Moodle's
// mod/assign/gradingtable.php.
#include "grade/roster.h"

#include <algorithm>
#include <map>
#include <set>

#include "grade/names.h"
#include "grade/table_file.h"
#include "os/error.h"
#include "os/pattern.h"

namespace warpschool {
namespace {

const Strings kName = {"name", "student", "fullname", "studentname", "displayname"};
const Strings kFirstName = {"firstname", "givenname", "forename", "first"};
const Strings kLastName = {"lastname", "surname", "familyname", "last"};
const Strings kHandles = {"username",    "login",          "loginid",  "sisloginid",   "github",
                          "githublogin", "githubusername", "email",    "emailaddress", "netid",
                          "studentid",   "studentnumber",  "idnumber", "sisuserid",    "userid",
                          "id",          "identifier",     "folder"};
const Strings kGroup = {"group", "groupname", "groupcode", "team", "teamname"};
const Strings kGroups = {"groups", "teams"};

// How many of a row's cells are known headings. The instructor's own heading settles it.
int likeness_to_header(const Strings& cells, const std::string& grade_column) {
  int likeness = 0;
  for (const std::string& cell : cells) {
    const std::string word = folded(cell);
    for (const Strings* known : {&kName, &kFirstName, &kLastName, &kHandles}) {
      likeness += is_one_of(word, *known) ? 1 : 0;
    }
    if (!grade_column.empty() && cell == grade_column) likeness += 100;
  }
  return likeness;
}

// Moodle's "Participant 123", in any language.
std::string participant_in(const std::string& cell) {
  static const Pattern kParticipant(R"(^[^\d@]{4,40}?(\d+)$)");
  const std::optional<Match> match = kParticipant.search(cell.substr(0, 64));
  return match ? match->groups[1] : "";
}

bool is_points_possible(const Strings& cells) {
  return std::ranges::any_of(cells,
                             [](auto& cell) { return lower_case(cell) == "points possible"; });
}

// Blackboard adds to the heading of a column that an instructor made: "Team [Total Pts: 0 Text]".
bool is_group_heading(const std::string& heading) {
  const std::string word = folded(heading.substr(0, heading.find(" [")));
  return is_one_of(word, kGroup) || is_one_of(word, kGroups);
}

}  // namespace

Roster::Roster(const fs::path& path, const std::string& grade_column) try : path_(path) {
  std::vector<CsvRow> table = read_table(
      path, [&](const Strings& cells) { return likeness_to_header(cells, grade_column); },
      "Name, First name, Last name, Email, Username or ID");
  headings_ = table[0].cells;
  for (const std::string& heading : headings_) folded_headings_.push_back(folded(heading));
  fit_to_header(table);
  for (const CsvRow& row : table) {
    if (row.cells != headings_ && is_points_possible(row.cells)) points_possible_ = row.cells;
  }
  gradebook_ = looks_like_gradebook();
  const bool has_grade_column = !grade_column.empty() && is_one_of(grade_column, headings_);
  worksheet_ = (folded_headings_[0] == "identifier" || has_grade_column) && headings_.size() > 2 &&
               !has_canvas_ids() && !is_blackboard_gradebook() &&
               std::ranges::none_of(table, [&](const CsvRow& row) {
                 return is_a_student(row.cells) && participant_in(row.cells[0]).empty();
               });
  collect_rows(table, grade_column);
  if (rows_.empty()) throw Error("it lists nobody");
  split_lists_of_groups();
} catch (const Error& error) {
  throw Error("the roster {}: {}", path.string(), error.what());
}

void Roster::fit_to_header(std::vector<CsvRow>& table) const {
  const std::size_t width = headings_.size();
  if (table.size() * width > kMostCells) throw Error("it has more than {} cells", kMostCells);
  for (CsvRow& row : table) {
    while (row.cells.size() > width && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > width && is_a_student(row.cells)) {
      throw Error("line {} has more cells than the header; a name with a comma needs quotes",
                  row.line);
    }
    row.cells.resize(width);
    row.as_written.resize(width);
  }
}

// It starts with "Student,ID" or with "LastName,FirstName,ID". A list that somebody typed may have
// much the same headings over the university's own numbers, so it takes more than those.
bool Roster::looks_like_gradebook() const {
  if (!column({"id"})) return false;
  if (!points_possible_.empty()) return true;
  return column({"section"}) && (column({"sisloginid"}) || headings_[0] == "LastName" ||
                                 (column({"student"}) == 0 && column({"id"}) == 1));
}

// An assignment's column ends in its id: "Lab 1 [Total Pts: 100 Score] |123".
bool Roster::is_blackboard_gradebook() const {
  static const Pattern kColumnId(R"(\| ?\d+$|\[Total Pts:)");
  return column({"username"}) && std::ranges::any_of(headings_, [](const std::string& heading) {
           return kColumnId.search(heading).has_value();
         });
}

bool Roster::is_a_student(const Strings& cells) const {
  const auto is_blank = [](const std::string& cell) { return folded(cell).empty(); };
  // The header again, or a rule of dashes.
  if (cells == headings_ || std::ranges::all_of(cells, is_blank)) return false;
  if (is_points_possible(cells)) return false;
  if (!gradebook_) return true;
  // Canvas adds a line with no name for "Manual Posting", and a pretend student.
  std::string name;
  for (const char* heading : {"student", "lastname", "firstname"}) {
    if (const std::optional<std::size_t> at = column({heading})) name += folded(cells[*at]);
  }
  return name != "studenttest" && !(name.empty() && cells[*column({"id"})].empty());
}

std::vector<std::size_t> Roster::group_columns(const std::string& grade_column) const {
  std::vector<std::size_t> columns;
  for (std::size_t at = 0; at < headings_.size(); ++at) {
    if (is_group_heading(headings_[at])) columns.push_back(at);
  }
  if (!columns.empty() || !worksheet_ || column({"grade"})) return columns;
  // In any language, the groups come just before the grade, or before a column of markers that
  // does. The first two columns are always something else.
  const std::size_t grade = std::ranges::find(headings_, grade_column) - headings_.begin();
  for (std::size_t at = std::max<std::size_t>(grade, 4) - 2; at < grade; ++at)
    columns.push_back(at);
  return columns;
}

// Lines that differ in nothing, or only in their group, are one person's.
void Roster::collect_rows(std::vector<CsvRow>& table, const std::string& grade_column) {
  const std::vector<std::size_t> groups_at = group_columns(grade_column);
  has_groups_ = std::ranges::any_of(headings_, is_group_heading);
  std::map<Strings, std::size_t> row_of;
  for (CsvRow& line : table) {
    lines_.push_back({std::move(line.as_written)});
    if (!is_a_student(line.cells)) continue;
    Strings person = line.cells;
    for (std::size_t at = 0; at < person.size(); ++at) {
      const std::string& heading = folded_headings_[at];
      if (contains(heading, "group") || heading.starts_with("team")) person[at].clear();
    }
    const auto [known, is_new] = row_of.emplace(std::move(person), rows_.size());
    if (is_new) {
      rows_.push_back(line.cells);
      groups_.emplace_back();
    }
    lines_.back().row = known->second;
    for (const std::size_t at : groups_at) {
      // Blackboard's code for a group is its name, with this in place of each space.
      const std::string group = replace_all(line.cells[at], "_gc_", " ");
      if (!group.empty()) groups_[known->second].push_back(group);
    }
  }
}

// "Red, Blue" may be one group's name. It is two if the heading is a plural, or if others are in
// "Red" and in "Blue".
void Roster::split_lists_of_groups() {
  const bool plural = column(kGroups).has_value();
  std::set<std::string> whole_cells;
  for (const Strings& groups : groups_) whole_cells.insert(groups.begin(), groups.end());
  const auto is_whole_cell = [&](const std::string& part) { return whole_cells.contains(part); };
  for (Strings& groups : groups_) {
    for (const std::string& cell : Strings(groups)) {
      Strings parts = split(replace_all(cell, ";", ","), ',');
      for (std::string& part : parts) part = std::string(trim(part));
      if (parts.size() > 1 && (plural || std::ranges::all_of(parts, is_whole_cell))) {
        append(groups, parts);
      }
    }
  }
}

void Roster::add_groups(std::size_t row, const Strings& groups) {
  has_groups_ = true;
  append(groups_[row], groups);
}

std::optional<std::size_t> Roster::column(const Strings& spellings) const {
  for (const std::string& spelling : spellings) {
    const auto found = std::ranges::find(folded_headings_, spelling);
    if (found != folded_headings_.end()) return found - folded_headings_.begin();
  }
  return std::nullopt;
}

std::string Roster::cell(std::optional<std::size_t> row, const Strings& spellings) const {
  const std::optional<std::size_t> at = column(spellings);
  return row && at ? rows_[*row][*at] : "";
}

// The second column of a worksheet in another language is taken for the names.
bool Roster::has_names() const {
  return column(kName) || column(kFirstName) || column(kLastName) ||
         (worksheet_ && !column({"grade"}));
}

std::string Roster::name_in(std::size_t row) const {
  std::string name(trim(cell(row, kFirstName) + " " + cell(row, kLastName)));
  if (column(kName) &&
      (name.empty() || column(kFirstName).has_value() == column(kLastName).has_value())) {
    name = cell(row, kName);
  } else if (column(kName)) {
    // "Name" beside "Surname" or "First name" is the other half.
    name = column(kLastName) ? cell(row, kName) + " " + name : name + " " + cell(row, kName);
  }
  if (name.empty() && worksheet_ && !column({"grade"})) name = rows_[row][1];
  for (const std::string& handle : kHandles) {
    if (name.empty()) name = cell(row, {handle});
  }
  return name;
}

Strings Roster::handles_of(std::size_t row) const {
  Strings handles;
  for (const std::string& heading : kHandles) handles.push_back(cell(row, {heading}));
  std::erase(handles, "");
  return handles;
}

std::string Roster::username_of(std::optional<std::size_t> row) const {
  return cell(row, {"username", "login", "loginid", "sisloginid", "netid", "githubusername",
                    "githublogin", "github"});
}

std::string Roster::system_id_of(std::size_t row) const {
  if (worksheet_) return participant_in(rows_[row][0]);
  // pandas saves a column of whole numbers as 123.0 if it has empty cells, as the gradebook's has.
  const std::string id = cell(row, {gradebook_ ? "id" : "canvasuserid"});
  return id.ends_with(".0") ? id.substr(0, id.size() - 2) : id;
}

}  // namespace warpschool
