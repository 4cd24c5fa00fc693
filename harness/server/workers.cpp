// Each worker is a forked copy of the process, with all its checkers, and so needs no locks.
//
// The run is speculative. It is dropped as soon as a worker has a finding, prints, launches,
// allocates, reads the clock or synchronises through global memory, and also if two workers turn
// out to have met on a byte. Otherwise the blocks were independent and clean, and their writes are
// copied back. Atomics that only accumulate may meet: see atomic_totals.h. So results and findings
// are always those of running the blocks in order.
#include "server/workers.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "os/forked_workers.h"
#include "server/atomic_totals.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kTurnsPerWorker = 16;
constexpr int kReportMilliseconds = 100;
constexpr std::uint64_t kMostFloatAdditions = 1U << 23U;

struct ControlBlock {
  std::atomic<std::uint64_t> taken;
  std::atomic<std::uint64_t> done;
  std::atomic<std::uint64_t> instructions;
  std::atomic<std::uint64_t> pages;
  std::atomic<std::uint64_t> written_pages;
  std::atomic<std::uint64_t> additions;
};

struct HandedPage {
  Coverage::Page page;
  std::uint64_t content;  // an index, if anything was written
};

using Content = std::array<std::uint8_t, Coverage::kPageBytes>;

// All that a block can do to the machine, apart from using memory.
auto side_effects(const Grid& grid) {
  const Machine& machine = *grid.machine;
  return std::tuple(machine.side_effects, machine.child_launches, machine.memory.next_serial(),
                    grid.children.size(), grid.error, grid.cut_short);
}

class SpeculativeRun {
 public:
  SpeculativeRun(Grid& grid, std::uint64_t count)
      : grid_(grid),
        machine_(*grid.machine),
        count_(count),
        workers_(std::min(machine_.config.jobs, count_)),
        capacity_(workers_ * pages_in(machine_.memory)),
        pages_(capacity_),
        contents_(capacity_) {}

  bool run(const std::function<void(std::uint64_t)>& run_block,
           const std::function<bool()>& isolate) {
    ForkedWorkers workers(SIGKILL);
    for (std::uint64_t i = 0; i < workers_; ++i) {
      if (!workers.start([&] { return work(run_block, isolate); })) break;
    }
    while (workers.any_running()) {
      const std::vector<int> statuses = workers.wait(kReportMilliseconds);
      const auto has_failed = [](int status) { return status != 0; };
      if (std::ranges::any_of(statuses, has_failed) || machine_.platform.is_time_up()) return false;
      machine_.platform.show_progress(grid_,
                                      grid_.launch->blocks.count() - count_ + control().done);
    }
    if (control().done != count_ || !are_independent()) return false;
    take_over();
    return true;
  }

 private:
  static std::uint64_t pages_in(const Memory& memory) {
    std::uint64_t pages = 1;
    for (const auto& [base, allocation] : memory.live()) {
      pages += allocation->size / Coverage::kPageBytes + 1;
    }
    return pages;
  }

  [[nodiscard]] ControlBlock& control() const { return *control_; }
  [[nodiscard]] std::span<const HandedPage> handed() const { return {&*pages_, control().pages}; }

  [[noreturn]] static void drop() { _exit(1); }

  int work(const std::function<void(std::uint64_t)>& run_block,
           const std::function<bool()>& isolate) const try {
    if (!isolate()) drop();
    const std::uint64_t instructions_before = machine_.instructions;
    const auto before = side_effects(grid_);
    Coverage coverage(drop);
    machine_.add_observer(coverage);
    std::vector<FloatAddition>& additions = machine_.float_additions.emplace();
    const std::uint64_t turn = count_ / (workers_ * kTurnsPerWorker) + 1;
    for (std::uint64_t at = 0; (at = control().taken.fetch_add(turn)) < count_;) {
      const std::uint64_t end = std::min(at + turn, count_);
      for (std::uint64_t block = at; block < end; ++block) {
        run_block(block);
        if (side_effects(grid_) != before) drop();
        hand_over(additions, block);
        additions.clear();
      }
      control().done += end - at;
    }
    for (const Coverage::Page* page : coverage.pages()) hand_over(*page);
    control().instructions += machine_.instructions - instructions_before;
    return 0;
  } catch (...) {
    drop();
  }

  void hand_over(const std::vector<FloatAddition>& additions, std::uint64_t block) const {
    if (additions.empty()) return;
    std::uint64_t at = control().additions.fetch_add(additions.size());
    if (at + additions.size() > kMostFloatAdditions) drop();
    for (const FloatAddition& addition : additions) additions_[at++] = {block, addition};
  }

  void hand_over(const Coverage::Page& page) const {
    // What has been freed was a call's own, and does not exist in the parent.
    if (page.allocation->freed) return;
    HandedPage& handed = pages_[control().pages++];
    handed.page = page;
    if (!page.has_changed()) return;
    handed.content = control().written_pages++;
    const auto copy = [&](std::uint64_t start, std::uint64_t size) {
      const std::uint64_t offset = page.offset + start;
      if (page.allocation->definedness.find_undefined(offset, offset + size) != offset + size)
        drop();
      std::memcpy(&contents_[handed.content][start], page.allocation->bytes + offset, size);
    };
    Coverage::for_each_run(page.written, copy);
    Coverage::for_each_run(page.updated, copy);
  }

  [[nodiscard]] bool are_independent() const {
    std::map<std::pair<const Allocation*, std::uint64_t>, Coverage::Page> so_far;
    return std::ranges::all_of(handed(), [&](const HandedPage& each) {
      return so_far[{each.page.allocation, each.page.offset}].join(each.page);
    });
  }

  // The observers here learn of the workers' accesses in bulk.
  void take_over() {
    grid_.instructions += control().instructions;
    machine_.instructions += control().instructions;
    machine_.clock += control().instructions * kNanosecondsPerInstruction;
    AtomicTotals totals(machine_);
    for (const auto& [page, content] : handed()) {
      Allocation& allocation = *machine_.memory.nearest(page.allocation->base);
      Coverage::for_each_run(page.read, [&, &page = page](std::uint64_t start, std::uint64_t size) {
        machine_.notify(&Observer::on_transfer,
                        Transfer{&allocation, page.offset + start, size, false, true});
      });
      const Content& bytes = contents_[content];
      Coverage::for_each_run(page.written, [&, &page = page](std::uint64_t start,
                                                             std::uint64_t size) {
        const std::uint64_t offset = page.offset + start;
        std::memcpy(allocation.bytes + offset, &bytes[start], size);
        allocation.definedness.define(offset, size);
        machine_.notify(&Observer::on_transfer, Transfer{&allocation, offset, size, true, true});
      });
      totals.add(allocation, page, bytes);
    }
    totals.add({&*additions_, control().additions});
  }

  Grid& grid_;
  Machine& machine_;
  std::uint64_t count_;
  std::uint64_t workers_;
  std::uint64_t capacity_;
  ForkShared<ControlBlock> control_;
  ForkShared<HandedPage> pages_;
  ForkShared<Content> contents_;
  ForkShared<BlocksAddition> additions_{kMostFloatAdditions};
};

}  // namespace

bool run_on_workers(Grid& grid, std::uint64_t count,
                    const std::function<void(std::uint64_t)>& run_block,
                    const std::function<bool()>& isolate) {
  std::optional<SpeculativeRun> run;
  try {
    run.emplace(grid, count);
  } catch (const std::bad_alloc&) {
    return false;
  }
  return run->run(run_block, isolate);
}

}  // namespace warpschool::sim
