// Gathers the figures and the trace from a result stream.
#pragma once

#include <vector>

#include "runner/run.h"

namespace warpschool {

class FactReader {
 public:
  // Takes any record, and keeps what concerns pictures.
  void read(const Record& record);

  // Gives the run's findings their figures, and the run its trace.
  void hand_to(Run& run);

 private:
  std::vector<Facts> figures_;
  Facts trace_;
  std::string case_name_;
  bool case_is_marked_ = true;
};

}  // namespace warpschool
