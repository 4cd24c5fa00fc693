// A block's asynchronous agents: the copy engine, and the tensor cores when wgmma drives them.
//
// An agent does its work here at the moment that it is asked to, and says so as late as the PTX
// manual lets it. So a program that does not wait gets the right values, as it often does on a GPU,
// and it is the checkers that notice.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "gpu/ir/instruction.h"
#include "schema/kernel_evidence.h"
#include "schema/work.h"

namespace warpschool::sim {

inline constexpr unsigned kWarpsInWarpgroup = 4;

// One copy, or all the products that a warpgroup commits together. It is unique on its device.
using TaskId = std::uint32_t;

// What an mbarrier's 64 bits have no room for.
struct MbarrierLog {
  struct Copy {
    TaskId task;
    SiteId site;
    std::uint64_t bytes_left;
  };

  std::deque<Copy> in_flight;
  SiteId initialised_at = 0;
  // Of the present phase.
  SiteId expected_at = 0;
  std::uint64_t bytes_expected = 0;
  std::uint64_t bytes_issued = 0;
};

// A copy from shared memory, which its thread waits for by groups.
struct GroupedCopy {
  TaskId task;
  unsigned lane;
  std::uint32_t group;
  bool has_read = false;
};

// The last wait of a warp's that did not pass.
struct FailedWait {
  Awaited awaited = Awaited::kMbarrier;
  SiteId site = 0;
  SiteId caller_site = 0;
  Address barrier = 0;
};

struct WarpAgents {
  std::vector<GroupedCopy> copies;
  PerLane<std::uint32_t> copy_groups{};  // that each lane has committed
  std::uint64_t products_committed = 0;  // these two count groups
  std::uint64_t products_awaited = 0;
  bool has_fenced = false;
  unsigned registers = 0;  // that it has asked for
  Mask at_cluster_barrier = 0;
  Mask past_cluster_barrier = 0;  // their phase has ended, and they have yet to wait
  FailedWait failed_wait;
};

struct BlockAgents {
  std::array<WarpAgents, kWarpSize> warps;
  std::map<Address, MbarrierLog> mbarriers;
  std::map<std::pair<unsigned, std::uint64_t>, TaskId> products;  // by warpgroup and group
};

}  // namespace warpschool::sim
