// Every row is indexed under several keys, and a student is looked up by the surest key first. A
// key that fits two rows, or a row that fits two students, links nobody.
#include "grade/roster.h"

#include <algorithm>
#include <set>

#include "grade/csv.h"
#include "grade/names.h"
#include "os/encoding.h"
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

// Excel's "Unicode Text" is UTF-16, and its plain "CSV" is in Windows' own encoding.
std::string text_of(const fs::path& path) {
  constexpr std::size_t kMaxBytes = 16 << 20;
  const std::string bytes = read_file(path, kMaxBytes);
  if (bytes.starts_with("PK\3\4")) throw Error("it is a workbook; save it as CSV");
  std::optional<std::string> text = decode_text(bytes);
  if (!convert_encoding(*text, "UTF-8")) text = convert_encoding(*text, "WINDOWS-1252");
  if (!text || text->find('\0') != std::string::npos) throw Error("save it as CSV in UTF-8");
  return *text;
}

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

// The header and the rows below it, under the separator that shows the most known headings.
std::vector<CsvRow> find_table(const std::string& text, const std::string& grade_column) {
  constexpr std::size_t kMaxTitleRows = 20;
  std::vector<CsvRow> table;
  std::string fault =
      "no row has a heading such as Name, First name, Last name, Email, Username or ID";
  int best = 0;
  for (const char separator : {',', ';', '\t', '|'}) try {
      const std::vector<CsvRow> rows = parse_csv(text, separator);
      for (std::size_t i = 0; i < std::min(rows.size(), kMaxTitleRows); ++i) {
        const int likeness = likeness_to_header(rows[i].cells, grade_column);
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

// Moodle's "Participant 123", in any language.
std::string participant_in(const std::string& cell) {
  static const Pattern kParticipant(R"(^[^\d@]{4,40}?(\d+)$)");
  const std::optional<Match> match = kParticipant.search(cell.substr(0, 64));
  return match ? match->groups[1] : "";
}

std::string in_any_order(const std::string& name) {
  Strings words = folded_words(name);
  std::ranges::sort(words);
  return join(words, " ");
}

// From the surest to the least sure.
Strings keys_to_try(const Student& student, bool ids_are_listed) {
  // If the roster has the system's own ids and lacks this one, a like name is someone else.
  if (ids_are_listed && !student.id.empty()) return {"id " + student.id};
  Strings keys = {"handle " + folded(student.name), "name " + folded(student.name),
                  "name " + in_any_order(student.name)};
  if (student.origin != Origin::kFolder && student.origin != Origin::kBlackboard) return keys;
  // A cloned repository is called ASSIGNMENT-HANDLE.
  for (auto at = student.name.find_first_of("-_"); at != std::string::npos;
       at = student.name.find_first_of("-_", at + 1)) {
    keys.push_back("handle " + folded(student.name.substr(at + 1)));
  }
  return keys;
}

}  // namespace

Roster::Roster(const fs::path& path, const std::string& grade_column) try {
  std::vector<CsvRow> table = find_table(text_of(path), grade_column);
  headings_ = table[0].cells;
  for (const std::string& heading : headings_) folded_headings_.push_back(folded(heading));
  if (!grade_column.empty() && !is_one_of(grade_column, headings_)) {
    throw Error("it has no column `{}`; the nearest is `{}`", grade_column,
                nearest(grade_column, headings_));
  }
  if (table.size() * headings_.size() > kMostCells) {
    throw Error("it has more than {} cells", kMostCells);
  }
  std::set<Strings> seen = {headings_};
  for (CsvRow& row : table) {
    // A rule of dashes, say.
    if (std::ranges::all_of(row.cells, [](auto& cell) { return folded(cell).empty(); })) continue;
    while (row.cells.size() > headings_.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > headings_.size()) {
      throw Error("line {} has more cells than the header; a name with a comma needs quotes",
                  row.line);
    }
    row.cells.resize(headings_.size());
    if (seen.insert(row.cells).second) rows_.push_back(std::move(row.cells));
  }
  // Canvas adds rows of its own, and a pretend student.
  std::erase_if(rows_, [&](const Strings& row) {
    return is_from_canvas() && is_one_of(row[0], {"", "Points Possible", "Student, Test"});
  });
  if (rows_.empty()) throw Error("it lists nobody");
  worksheet_ =
      (folded_headings_[0] == "identifier" || !grade_column.empty()) && headings_.size() > 2 &&
      !is_from_canvas() &&
      std::ranges::none_of(rows_, [](auto& row) { return participant_in(row[0]).empty(); });
} catch (const Error& error) {
  throw Error("the roster {}: {}", path.string(), error.what());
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

bool Roster::is_from_canvas() const {
  return column({"student"}) == 0 && column({"id"}) == 1 && column({"section"});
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
  if (name.empty() && worksheet_) name = rows_[row][1];
  for (const std::string& handle : kHandles) {
    if (name.empty()) name = cell(row, {handle});
  }
  return name;
}

Strings Roster::keys_of(std::size_t row) const {
  const std::string name = name_in(row);
  Strings keys = {"name " + in_any_order(name)};
  // Canvas runs the words together, starting at the family name.
  constexpr std::size_t kMostTurns = 12;
  Strings words = folded_words(name);
  for (std::size_t turn = 0; turn < std::min(words.size(), kMostTurns); ++turn) {
    keys.push_back("name " + join(words, ""));
    std::rotate(words.begin(), words.begin() + 1, words.end());
  }
  for (const std::string& heading : kHandles) {
    const std::string handle = cell(row, {heading});
    if (handle.empty()) continue;
    append(keys, {"handle " + folded(handle), "handle " + folded(split(handle, '@')[0])});
  }
  if (is_from_canvas()) keys.push_back("id " + cell(row, {"id"}));
  if (worksheet_) keys.push_back("id " + participant_in(rows_[row][0]));
  return keys;
}

void Roster::match(std::vector<Student>& students) const {
  if (rows_.empty()) return;
  std::map<std::string, std::set<std::size_t>> index;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    for (const std::string& key : keys_of(row)) {
      if (!key.ends_with(' ')) index[key].insert(row);
    }
  }
  std::map<std::size_t, std::vector<Student*>> claims;
  for (Student& student : students) {
    const Strings keys = keys_to_try(
        student, student.origin == Origin::kCanvas ? is_from_canvas() : is_moodle_worksheet());
    const auto key = std::ranges::find_if(keys, [&](auto& each) { return index.contains(each); });
    if (key == keys.end()) {
      student.notes.emplace_back("not on the roster");
    } else if (index[*key].size() > 1) {
      student.notes.emplace_back("fits several people on the roster, and is linked to none");
    } else {
      claims[*index[*key].begin()].push_back(&student);
    }
  }
  for (const auto& [row, claimants] : claims) {
    for (Student* student : claimants) {
      if (claimants.size() > 1) {
        student->notes.push_back(fmt::format("is one of {} submissions that fit {} on the roster",
                                             claimants.size(), name_in(row)));
        continue;
      }
      student->roster_row = row;
      if (student->origin != Origin::kFolder) student->name = name_in(row);
    }
  }
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (claims.contains(row) || name_in(row).empty()) continue;
    students.push_back({.name = name_in(row), .origin = Origin::kRosterOnly, .roster_row = row});
  }
}

}  // namespace warpschool
