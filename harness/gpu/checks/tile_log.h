// One block's tiles in shared memory, for the page's pictures of stages, swizzles and fragments.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "gpu/vm/events.h"
#include "schema/trace.h"

namespace warpschool::sim {

// Its records' lines are SiteIds, until the tracer numbers them.
class TileLog {
 public:
  void note(const Access& access);
  void note(const AgentAccess& access);
  // What that warp, or every warp, does next is a use of its own.
  void note_wait(unsigned warp) { open_uses_.erase(warp); }
  void note_barrier() { open_uses_.clear(); }

  std::vector<trace::TileUse> uses;
  std::vector<trace::TileLayout> layouts;

 private:
  void add_use(const Place& place, const Allocation& allocation, bool fills, ByteRun run);
  bool wants_layout(const Place& place);

  // By warp, then by variable and direction: an index in `uses`.
  std::map<unsigned, std::map<std::pair<Address, bool>, std::size_t>> open_uses_;
  std::set<std::pair<const Instruction*, SiteId>> drawn_;
};

}  // namespace warpschool::sim
