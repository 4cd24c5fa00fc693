// Finds races with the copy engine and the tensor cores, and writes that they may not see.
//
// An agent's task starts after all that its thread was ordered after, and lasts until somebody
// learns of its end: by waiting for its group, or for its mbarrier's phase. Each 16 bytes remember
// the last tasks to touch them. A thread's access, or another task, must be ordered after those
// ends.
//
// Agents reach memory through the "async proxy" of the PTX manual's memory model. So a thread's
// write to shared memory also needs a proxy fence, by that thread or by one that is ordered after
// it.
#pragma once

#include <unordered_map>

#include "gpu/checks/shadow_check.h"

namespace warpschool::sim {

class AgentRaces {
 public:
  explicit AgentRaces(Findings& findings) : findings_(findings) {}

  // Each takes the order of the block in which it happens.
  void on_thread_access(const Access& access, const HappensBefore& order);
  // `history` is that of the allocation.
  void on_agent_access(const AgentAccess& access, const HappensBefore& order,
                       const History& history);
  void on_task_awaited(const Place& place, TaskId task, bool has_ended, const HappensBefore& order);
  void on_phase(const PhaseEvent& event);
  void on_proxy_fence(const Place& place, const HappensBefore& order);
  // The task has been found too late for its phase, and needs no other finding.
  void excuse(TaskId task) { tasks_.erase(task); }
  void forget() { tasks_.clear(); }

 private:
  // The end of a task's reads, or of its writes.
  struct End {
    std::vector<Stamp> stamps;  // it comes before each of these
    std::map<const Warp*, std::pair<std::uint32_t, Mask>> known_to;  // a block's serial, and lanes
  };
  struct Task {
    evidence::AgentRace::Party party = evidence::AgentRace::kCopy;
    SiteId site = 0;
    SiteId caller_site = 0;
    bool reduces = false;
    std::optional<unsigned> swizzle;
    Address barrier = 0;
    std::array<End, 2> ends;
  };
  struct Toucher;

  Mask lanes_before_end(Task& task, bool of_writes, const Place& place, const HappensBefore& order);
  void check_against_task(const Toucher& toucher, std::uint64_t offset, TaskId id, bool task_writes,
                          const HappensBefore& order);
  void check_against_threads(const AgentAccess& access, const HappensBefore& order,
                             const History& history);
  void check_reading(const AgentAccess& access, std::uint64_t offset, TaskId writer);

  Findings& findings_;
  std::unordered_map<TaskId, Task> tasks_;
};

}  // namespace warpschool::sim
