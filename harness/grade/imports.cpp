// The files that carry the totals back into Canvas, Moodle and Blackboard, scaled to the roster's
// maximum. Whoever has no total, or is in doubt, is left as the gradebook has them.
//
// The forms are those that Canvas's lib/gradebook_importer.rb and Moodle's
// mod/assign/feedback/offline/importgradeslib.php read, and that Blackboard's help describes under
// "Uploading or Downloading Grade Center Items for Working Offline".
#include <algorithm>

#include "grade/comments.h"
#include "grade/csv.h"
#include "grade/names.h"
#include "grade/outputs.h"
#include "os/error.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

constexpr const char* kCanvasFile = "canvas.csv";
constexpr const char* kMoodleFile = "moodle.csv";
constexpr const char* kWorksheetFile = "moodle-worksheet.csv";
constexpr const char* kBlackboardFile = "blackboard.csv";

std::string number_text(double number) { return fmt::format("{:.12g}", number); }

struct Grade {
  const Student* student = nullptr;
  std::string name;
  std::string points;
  const Gradebook::Row* row = nullptr;
};

std::vector<Grade> grades_of(const Gradebook& book, const Roster& roster,
                             const GradeColumn& column) {
  // Each lesson's points are rounded, so this is the total of a perfect student.
  double perfect = 0;
  for (const Gradebook::Column& lesson : book.columns) perfect += to_hundredths(lesson.points);
  std::vector<Grade> grades;
  for (const Gradebook::Row& row : book.rows) {
    const Student& student = *row.student;
    // Somebody on the roster whose work is in doubt has a total only if the instructor gave it.
    if (!row.total || (!student.doubt.empty() && !student.roster_row)) continue;
    double points = to_hundredths(*row.total);
    if (column.maximum && perfect > 0) {
      points = std::min(to_hundredths(*row.total / perfect * *column.maximum), *column.maximum);
    }
    grades.push_back({&student,
                      student.roster_row ? roster.name_in(*student.roster_row) : student.name,
                      number_text(points), &row});
  }
  return grades;
}

std::string canvas_csv(const Gradebook& book, const Roster& roster, const GradeColumn& column) {
  // Canvas's own ids and headings go back as they came. A name may be the student's own choice.
  const auto cell = roster.is_canvas_gradebook() ? csv_cell : csv_text_cell;
  const bool has_heading =
      column.index && !roster.is_moodle_worksheet() && !roster.is_blackboard_gradebook();
  std::string text =
      fmt::format("Student,ID,SIS User ID,SIS Login ID,Section,{}\nPoints Possible,,,,,{}\n",
                  has_heading ? cell(roster.headings()[*column.index]) : csv_text_cell(book.title),
                  column.maximum ? number_text(*column.maximum) : points_text(book.most));
  for (const Grade& grade : grades_of(book, roster, column)) {
    const std::optional<std::size_t> row = grade.student->roster_row;
    std::string id = grade.student->origin == Origin::kCanvas ? grade.student->id : "";
    if (row && roster.has_canvas_ids()) id = roster.system_id_of(*row);
    Strings cells = {csv_text_cell(grade.name), cell(id)};
    for (const char* heading : {"sisuserid", "sisloginid", "section"}) {
      cells.push_back(cell(roster.cell(row, {heading})));
    }
    text += join(cells, ",") + "," + grade.points + "\n";
  }
  return text;
}

std::string moodle_csv(const Gradebook& book, const Roster& roster, const GradeColumn& column) {
  std::string text = csv_line({"Full name", "Email address", "ID number", "Username", book.title});
  for (const Grade& grade : grades_of(book, roster, column)) {
    const Student& student = *grade.student;
    const auto listed = [&](const Strings& names) {
      return roster.cell(student.roster_row, names);
    };
    const bool named_by_login = student.origin == Origin::kFolder && !student.roster_row;
    text += csv_line({grade.name, listed({"emailaddress", "email"}),
                      listed({"idnumber", "studentid", "studentnumber"}),
                      named_by_login ? student.name : listed({"username", "login"}), grade.points});
  }
  return text;
}

// Blackboard matches by user name, so whoever has none is left out. It wants every cell in quotes.
std::string blackboard_csv(const Gradebook& book, const Roster& roster, const GradeColumn& column) {
  const auto quoted = [](const std::string& cell) {
    return cell.starts_with('"') ? cell : '"' + cell + '"';
  };
  const bool is_its_own = roster.is_blackboard_gradebook();
  const auto cell = is_its_own ? csv_cell : csv_text_cell;
  std::string text =
      fmt::format("\"Username\",{}\n",
                  quoted(is_its_own && column.index ? csv_cell(roster.headings()[*column.index])
                                                    : csv_text_cell(book.title)));
  for (const Grade& grade : grades_of(book, roster, column)) {
    const std::string listed = roster.username_of(grade.student->roster_row);
    const std::string user = listed.empty() ? csv_text_cell(grade.student->username) : cell(listed);
    if (!user.empty()) text += quoted(user) + "," + quoted(grade.points) + "\n";
  }
  return text;
}

// Moodle's headings are in the site's language, so its own worksheet is filled in. It takes the
// feedback from there too, so no other cell may change, not even one that looks like a formula.
// Returns the names of those whose own comments were kept.
Strings write_worksheet(const Gradebook& book, const Roster& roster, const GradeColumn& column) {
  std::map<std::size_t, Grade> grades;  // by row
  for (const Grade& grade : grades_of(book, roster, column)) {
    if (grade.student->roster_row) grades[*grade.student->roster_row] = grade;
  }
  Comments comments(book);
  Strings kept;
  std::string text;
  for (const Roster::Line& line : roster.lines()) {
    Strings cells = line.as_written;
    if (line.row && grades.contains(*line.row)) {
      const Grade& grade = grades[*line.row];
      cells[*column.index] =
          csv_cell(replace_all(grade.points, ".", column.has_decimal_comma ? "," : "."));
      if (column.feedback && comments.may_replace(roster.rows()[*line.row][*column.feedback])) {
        cells[*column.feedback] = csv_text_cell(comments.write_for(*grade.row));
      } else if (column.feedback) {
        kept.push_back(grade.name);
      }
    }
    text += join(cells, ",") + "\n";
  }
  if (column.feedback) comments.remember();
  book.store->publish_sheet(kWorksheetFile, text);
  return kept;
}

std::string advice_on(const char* file, const Gradebook& book, const Roster& roster,
                      const GradeColumn& column) {
  return printable(
      fmt::format("To import: {}, {} `{}`, out of {}\n", display_path(book.store->folder() / file),
                  column.index ? "which fills" : "with a column that the roster lacks,",
                  one_line(column.index ? roster.headings()[*column.index] : book.title),
                  column.maximum ? number_text(*column.maximum) : points_text(book.most)));
}

}  // namespace

std::string write_imports(const Gradebook& book, const Roster& roster, const GradeColumn& column) {
  const Store& store = *book.store;
  if (!column.refusal.empty()) {
    for (const char* name : {kCanvasFile, kMoodleFile, kWorksheetFile, kBlackboardFile}) {
      store.withdraw_sheet(name);
    }
    return "";
  }
  store.publish_sheet(kCanvasFile, canvas_csv(book, roster, column));
  store.publish_sheet(kMoodleFile, moodle_csv(book, roster, column));
  store.publish_sheet(kBlackboardFile, blackboard_csv(book, roster, column));
  if (roster.is_moodle_worksheet() && column.index) {
    const Strings kept = write_worksheet(book, roster, column);
    return advice_on(kWorksheetFile, book, roster, column) +
           (kept.empty()
                ? ""
                : "It keeps the comments that you wrote for " + one_line(join(kept, ", ")) + "\n");
  }
  // An earlier run's would hold marks that may no longer be so.
  store.withdraw_sheet(kWorksheetFile);
  if (roster.is_blackboard_gradebook()) return advice_on(kBlackboardFile, book, roster, column);
  return roster.has_canvas_ids() ? advice_on(kCanvasFile, book, roster, column) : "";
}

}  // namespace warpschool
