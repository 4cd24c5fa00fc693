// A student's feedback in a few lines, for the comments column of Moodle's worksheet.
#pragma once

#include <set>
#include <string>

#include "grade/gradebook.h"

namespace warpschool {

// A comment that an instructor wrote or changed is never replaced, so the results remember which
// comments are the grader's own.
class Comments {
 public:
  explicit Comments(const Gradebook& book);

  // Whether a cell of the worksheet is empty, or holds what some run wrote.
  bool may_replace(const std::string& cell) const;
  // Escaped, as Moodle reads it as HTML.
  std::string write_for(const Gradebook::Row& row);
  void remember() const;

 private:
  const Gradebook& book_;
  std::set<std::string> written_;  // hashes
};

}  // namespace warpschool
