// Puts a finding into words. Every report starts from this.
#pragma once

#include <string>
#include <vector>

#include "schema/diagnosis.h"

namespace warpschool {

// One "= kind: text" line under the source excerpt.
struct Remark {
  std::string kind;  // "thread", "allocation", "note", "cause", "help", ...
  std::string text;
};

// The texts may hold any bytes of the user's, so a report must still make them printable.
struct Wording {
  std::string message;  // a self-contained lowercase headline
  std::string label;    // written beside the first site's underline
  std::vector<Remark> remarks;
};

Wording wording_of(const Diagnosis& finding);

// "on the host's heap"
const char* region_text(HostRegion region);

}  // namespace warpschool
