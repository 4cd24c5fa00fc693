// The list of who should have handed in: a plain one, Canvas's gradebook or list of groups,
// Blackboard's gradebook, or Moodle's grading worksheet. A "row" here is one person, however many
// lines name them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grade/csv.h"
#include "os/files.h"

namespace warpschool {

class Roster {
 public:
  // A line of the table, kept so that it can be written back.
  struct Line {
    Strings as_written;
    std::optional<std::size_t> row;  // absent for the header, and any line that is nobody's
  };

  Roster() = default;
  // `grade_column` is the heading under which marks go back; it may be empty.
  Roster(const fs::path& path, const std::string& grade_column);

  const fs::path& path() const { return path_; }
  const Strings& headings() const { return headings_; }
  const std::vector<Strings>& rows() const { return rows_; }
  const std::vector<Line>& lines() const { return lines_; }

  // The first of these headings that it has, by their folded() spelling.
  std::optional<std::size_t> column(const Strings& spellings) const;
  std::string cell(std::optional<std::size_t> row, const Strings& spellings) const;

  // Falls back on a handle where there is no name, as under blind marking.
  std::string name_in(std::size_t row) const;
  bool has_names() const;
  // User names, email addresses and student numbers.
  Strings handles_of(std::size_t row) const;
  std::string username_of(std::optional<std::size_t> row) const;
  // Canvas's user id or Moodle's participant number, if this is that system's file.
  std::string system_id_of(std::size_t row) const;

  // In a worksheet of another language the column of groups has no known heading. has_groups() is
  // then false, and groups_of() gives each cell that may be a group's name.
  bool has_groups() const { return has_groups_; }
  const Strings& groups_of(std::size_t row) const { return groups_[row]; }
  void add_groups(std::size_t row, const Strings& groups);

  bool is_canvas_gradebook() const { return gradebook_; }
  bool has_canvas_ids() const { return gradebook_ || column({"canvasuserid"}); }
  bool is_blackboard_gradebook() const;
  bool is_moodle_worksheet() const { return worksheet_; }
  // The gradebook's line of that name; empty if there is none.
  const Strings& points_possible() const { return points_possible_; }

 private:
  void fit_to_header(std::vector<CsvRow>& table) const;
  bool looks_like_gradebook() const;
  bool is_a_student(const Strings& cells) const;
  std::vector<std::size_t> group_columns(const std::string& grade_column) const;
  void collect_rows(std::vector<CsvRow>& table, const std::string& grade_column);
  void split_lists_of_groups();

  fs::path path_;
  Strings headings_;
  Strings folded_headings_;
  Strings points_possible_;
  std::vector<Line> lines_;
  std::vector<Strings> rows_;
  std::vector<Strings> groups_;  // by row
  bool has_groups_ = false;
  bool gradebook_ = false;
  bool worksheet_ = false;
};

}  // namespace warpschool
