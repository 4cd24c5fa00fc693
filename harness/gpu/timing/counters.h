// Counts what each line of each kernel costs the memory system, as a profiler does on a GPU.
#pragma once

#include <map>
#include <vector>

#include "gpu/timing/access_merger.h"
#include "gpu/timing/load_schedule.h"
#include "gpu/vm/machine.h"
#include "schema/counters.h"

namespace warpschool::sim {

class Profiler : public Observer {
 public:
  void on_grid_start(const Grid& grid) override;
  [[nodiscard]] bool watches(Allocation::Kind /*kind*/) const override { return true; }
  void on_access(const Access& access) override;
  void on_request(const Request& request) override;
  void on_tally(const Place& place, Tally what, std::uint64_t amount) override;

  // Returns the kernels so far, in the order of their first launches, and starts afresh.
  std::vector<KernelCounters> take(const Program& program);

 private:
  struct Kernel {
    const Function* function = nullptr;
    KernelCounters summary;
    std::map<SiteId, Counters> lines;
  };

  Counters& counters_at(const Place& place) {
    return kernel_of(*place.grid().launch->kernel).lines[place.site()];
  }
  Kernel& kernel_of(const Function& function);
  LoadSchedule schedule_at(const Place& place);

  std::vector<Kernel> kernels_;
  std::size_t running_ = 0;
  AccessMerger merger_;
  std::map<const Code*, std::vector<LoadSchedule>> schedules_;
};

}  // namespace warpschool::sim
