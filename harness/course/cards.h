// The cards that a profile can be for: those that are known by name, and those in a file that
// `warpschool calibrate` has written.
#pragma once

#include <string>

#include "os/text.h"
#include "schema/card.h"

namespace warpschool {

struct ProfiledCard {
  Card card;
  unsigned architecture = 90;  // for which ptxas allots registers, as in sm_90
  bool is_calibrated = false;  // its speeds were measured by our microbenchmarks
};

// As --card takes them. The first is the default.
Strings card_names();

// By one of those names in any letter case, or by a path that ends in .toml. Throws an Error.
ProfiledCard find_card(const std::string& name);

}  // namespace warpschool
