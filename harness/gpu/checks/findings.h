// Where checkers record what they find.
//
// A million threads making one mistake are one finding: it is built for the first, and the rest
// are only counted. A kernel's findings are held until it ends, so that causes can be sent before
// their consequences. Checkers only gather facts; the parent process puts them into words.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "gpu/vm/machine.h"
#include "schema/record.h"

namespace warpschool::sim {

class Tracer;

// Takes what the device has to tell its parent.
using Sink = std::function<void(const Record&)>;

evidence::Thread thread_in(const Grid& grid, std::uint32_t block_serial, unsigned thread);
// The first of the place's lanes.
evidence::Thread thread_at(const Place& place);

// Gathers the sites of one finding. They are shown in the order in which they are added.
class FindingBuilder {
 public:
  FindingBuilder(const Program& program, FindingId id, Tracer* its_tracer)
      : finding{id}, tracer(its_tracer), program_(&program) {}

  // Each adds a site, unless the finding has it already.
  SiteRef at(SiteId site, std::string_view role);
  SiteRef at(const Call& call, std::string_view role);

  // Also adds the site that made the allocation, if its name must be found there.
  evidence::Memory about(const Allocation& allocation);

  Finding finding;
  bool is_used_as_address = false;  // of the undefined value that it is about
  // If set, it is sent only once a value with that origin has been read: see Findings::release.
  std::optional<Origin> held_for;
  // What its picture is drawn from. An observer may keep it, to add to until the grid ends.
  std::shared_ptr<Diagram> diagram;
  Trace trace;     // where it lies in the trace
  Tracer* tracer;  // null unless there is a trace

 private:
  const Program* program_;
};

class Findings {
 public:
  Findings(Machine& machine, Sink sink) : machine_(machine), sink_(std::move(sink)) {}

  [[nodiscard]] FindingBuilder start(FindingId id) const { return {machine_.program, id, tracer_}; }
  void use_tracer(Tracer& tracer) { tracer_ = &tracer; }

  // For a mistake in a kernel. `gather` runs only for the first of each id, place and `subject`,
  // or in a shuffled order for the lowest warp so far, so that the seed does not choose the thread.
  void add(FindingId id, const Place& place, std::uint64_t subject,
           const std::function<Evidence(FindingBuilder&)>& gather);
  // For a mistake on the host, which is sent at once.
  void add(FindingBuilder builder, Evidence evidence);
  // Sends what kernels have recorded.
  void flush(bool every_thread_ran);

  // Sends a finding that was held for values of this origin. Returns false if none was.
  bool release(const Origin& origin);

  // Lets mistakes that have been sent be sent again.
  void start_afresh() {
    sent_.clear();
    held_.clear();
    has_error_ = false;
  }

 private:
  using Key = std::tuple<FindingId, SiteId, std::uint64_t>;

  struct Pending {
    FindingBuilder builder;
    evidence::Thread first_thread;
    std::uint64_t first_warp = 0;
    std::uint64_t subject = 0;
    std::unordered_map<std::uint64_t, Mask> threads;  // by block and warp
    std::set<int> further_lines;
    bool is_merged = false;  // into another
  };

  [[nodiscard]] bool is_consequence(const Pending& pending) const;
  [[nodiscard]] bool causes_a_fault(const Pending& pending) const;
  void merge_overruns();
  void send(const FindingBuilder& builder);

  Machine& machine_;
  Sink sink_;
  Tracer* tracer_ = nullptr;
  std::vector<Pending> pending_;
  std::map<Key, std::size_t> index_;
  std::set<std::tuple<FindingId, bool, std::string, int, HostTrace>> sent_;
  std::map<std::pair<const Allocation*, SiteId>, FindingBuilder> held_;  // by Origin
  bool has_error_ = false;
};

// A subject that stands for an allocation, the same in every block.
inline std::uint64_t subject_of(const Allocation* allocation) {
  return allocation == nullptr ? 0 : allocation->base;
}

}  // namespace warpschool::sim
