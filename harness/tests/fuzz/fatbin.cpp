// A fat binary gives text that lies inside it, or is refused by name.
#include "gpu/ptx/fatbin.h"
#include "gpu/ptx/unsupported.h"
#include "tests/fuzz/target.h"

namespace warpschool::fuzz {

void try_input(std::string_view bytes) try {
  const std::string_view ptx = sim::ptx::find_ptx(bytes);
  const std::size_t size = sim::ptx::fatbin_size(bytes.data());
  require(size <= bytes.size(), "an accepted fat binary is whole");
  require(ptx.begin() >= bytes.begin() && ptx.end() <= bytes.begin() + size, "its PTX lies inside");
  require(ptx.find('\0') == std::string_view::npos, "its PTX is text");
} catch (const sim::Unsupported& refusal) {
  require(*refusal.what() != '\0', "a refusal has a reason");
}

}  // namespace warpschool::fuzz
