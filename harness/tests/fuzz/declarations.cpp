// Taking unused declarations out of any text keeps its lines, and adds nothing.
#include <algorithm>

#include "tests/fuzz/target.h"
#include "toolchain/unused_declarations.h"

namespace warpschool::fuzz {

void try_input(std::string_view bytes) {
  const std::string kept = without_unused_declarations({bytes});
  require(kept.size() <= bytes.size(), "nothing is added");
  require(std::ranges::count(kept, '\n') == std::ranges::count(bytes, '\n'), "lines are kept");
}

}  // namespace warpschool::fuzz
