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

#include "schema/finding.h"
#include "sim/exec/machine.h"

namespace warpschool::sim {

// The return addresses of the calling thread.
HostTrace capture_trace();

evidence::Thread thread_in(const Grid& grid, std::uint32_t block_serial, unsigned thread);
// The first of the place's lanes.
evidence::Thread thread_at(const Place& place);

// Gathers the sites of one finding. They are shown in the order in which they are added.
class FindingBuilder {
 public:
  FindingBuilder(const Program& program, FindingId id) : finding{id}, program_(program) {}

  // Each adds a site, unless the finding has it already.
  SiteRef at(SiteId site, std::string_view role);
  SiteRef at(const Call& call, std::string_view role);

  // Also adds the site that made the allocation, if its name must be found there.
  evidence::Memory about(const Allocation& allocation);

  Finding finding;
  bool is_used_as_address = false;  // of the undefined value that it is about

 private:
  const Program& program_;
};

class Findings {
 public:
  using Sink = std::function<void(const Finding&)>;

  Findings(const Program& program, Sink sink) : program_(program), sink_(std::move(sink)) {}

  [[nodiscard]] FindingBuilder start(FindingId id) const { return {program_, id}; }

  // For a mistake in a kernel. `gather` runs only for the first of each id, place and `subject`.
  void add(FindingId id, const Place& place, std::uint64_t subject,
           const std::function<Evidence(FindingBuilder&)>& gather);
  // For a mistake on the host, which is sent at once.
  void add(const FindingBuilder& builder, Evidence evidence);
  // Sends what kernels have recorded.
  void flush(bool every_thread_ran);

  [[nodiscard]] bool has_error() const { return has_error_; }
  [[nodiscard]] std::uint64_t times_added() const { return times_added_; }
  // Until the next fresh start, findings with this id are dropped.
  void expect(FindingId id) { expected_.insert(id); }
  // Lets mistakes that have been sent be sent again.
  void start_afresh() {
    sent_.clear();
    expected_.clear();
    has_error_ = false;
  }

 private:
  using Key = std::tuple<FindingId, SiteId, std::uint64_t>;

  struct Pending {
    Finding finding;
    evidence::Thread first_thread;
    std::unordered_map<std::uint64_t, Mask> threads;  // by block and warp
    std::uint64_t subject = 0;
    bool is_used_as_address = false;
  };

  [[nodiscard]] bool is_consequence(const Pending& pending) const;
  [[nodiscard]] bool causes_a_fault(const Pending& pending) const;
  void send(const Finding& finding);

  const Program& program_;
  Sink sink_;
  std::vector<Pending> pending_;
  std::map<Key, std::size_t> index_;
  std::set<std::tuple<FindingId, bool, std::string, int, HostTrace>> sent_;
  std::set<FindingId> expected_;
  std::uint64_t times_added_ = 0;
  bool has_error_ = false;
};

// A subject that stands for an allocation, the same in every block.
inline std::uint64_t subject_of(const Allocation* allocation) {
  return allocation == nullptr ? 0 : allocation->base;
}

}  // namespace warpschool::sim
