// Points that an instructor gave are final, so no penalty is taken from them. Each change leaves a
// remark, which the student sees too.
#include "grade/adjustments.h"

#include <cmath>

#include "os/error.h"

namespace warpschool {
namespace {

using Cell = Gradebook::Cell;

double points_given(const Override& line, double most) {
  const double points = line.is_percentage ? *line.points / 100 * most : *line.points;
  if (to_hundredths(points) > to_hundredths(most)) {
    throw Error("{}: it gives {} points, and {} has {}", line.place, points_text(points),
                line.lesson ? fmt::format("lesson {}", *line.lesson) : "the assignment",
                points_text(most));
  }
  return to_hundredths(points);
}

void apply(const Lateness& lateness, Cell& cell) {
  cell.is_late = lateness.is_late;
  // Nothing can be taken from no points, however late they are.
  if (cell.points.value_or(0) == 0) return;
  if (!lateness.doubt.empty()) {
    cell.points.reset();
    cell.late_doubt = lateness.doubt;
    cell.remarks.push_back("It has no mark until its lateness is settled: " + lateness.doubt + ".");
  } else if (lateness.percent > 0) {
    cell.remarks.push_back(fmt::format("Late{}: {}% is taken from its {} points.",
                                       lateness.delay.empty() ? "" : " by " + lateness.delay,
                                       points_text(lateness.percent), points_text(cell.points)));
    cell.points = to_hundredths(*cell.points * (1 - lateness.percent / 100));
  }
}

void add_comment(const Override* line, Strings& remarks) {
  if (line != nullptr) remarks.push_back("The instructor's comment: " + line->comment);
}

// Returns whether its points were overridden.
bool adjust_cell(Gradebook& book, std::size_t row, std::size_t index,
                 const std::optional<Deadline>& deadline, const Decisions& decisions) {
  const Gradebook::Column& column = book.columns[index];
  Cell& cell = book.rows[row].cells[index];
  const Override* given = decisions.find(row, column.number, Decisions::kPoints);
  if (deadline && cell.answer != nullptr) {
    Lateness lateness =
        deadline->of(*book.rows[row].student, *cell.answer,
                     decisions.find_either(row, column.number, Decisions::kDue),
                     decisions.find_either(row, column.number, Decisions::kSubmitted));
    if (given != nullptr) lateness = {lateness.is_late};
    apply(lateness, cell);
  }
  if (given != nullptr) {
    cell.points = points_given(*given, column.points);
    cell.remarks.push_back(
        fmt::format("The instructor set its points to {}.", points_text(cell.points)));
  }
  add_comment(decisions.find(row, column.number, Decisions::kComment), cell.remarks);
  return given != nullptr;
}

}  // namespace

void adjust(Gradebook& book, const std::optional<Deadline>& deadline, const Decisions& decisions) {
  for (std::size_t at = 0; at < book.rows.size(); ++at) {
    Gradebook::Row& row = book.rows[at];
    bool has_own_points = false;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      has_own_points = adjust_cell(book, at, i, deadline, decisions) || has_own_points;
    }
    for (Cell& cell : row.cells) {
      // With points for one lesson a student is no longer absent, and the others are missing.
      if (has_own_points && cell.status == kAbsent && !cell.points) cell.points = 0;
    }
    row.add_up();
    if (const Override* given = decisions.find(at, std::nullopt, Decisions::kPoints)) {
      row.total = points_given(*given, book.most);
      row.is_total_given = true;
      row.remarks.push_back(
          fmt::format("The instructor set the total to {}.", points_text(row.total)));
    }
    add_comment(decisions.find(at, std::nullopt, Decisions::kComment), row.remarks);
  }
}

}  // namespace warpschool
