// Finds a block barrier that part of the block misses.
//
// Threads at different barriers, or past one that they stepped around, are an error. A thread that
// leaves by `return` counts as arrived by the manual, so that is only a warning, until the block
// uses shared memory that was never written.
#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

struct EarlyReturn {
  SiteId barrier = 0;
  SiteId statement = 0;
  unsigned threads = 0;
};

bool is_same_point(const Place& a, const Place& b) {
  if (a.instruction != b.instruction || a.frame->depth != b.frame->depth) return false;
  for (const Frame *x = a.frame, *y = b.frame; x->caller != nullptr; x = x->caller, y = y->caller) {
    if (x->call_pc != y->call_pc) return false;
  }
  return true;
}

// Inline PTX may pair barriers across the code, if it says that they are not aligned.
bool may_differ(const Place& place) {
  const Instruction& barrier = *place.instruction;
  return place.trusted() || (barrier.source == SourceKind::kUser && !barrier.ordering.convergent);
}

class BarrierChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_block_barrier(const Block& block, std::span<const Place> arrivals) override {
    if (arrivals.empty() || may_differ(arrivals.front()) || block.grid->error != DeviceError::kNone)
      return;
    for (const Place& other : arrivals) {
      if (!is_same_point(arrivals.front(), other)) return report_split(arrivals.front(), other);
    }
    EarlyReturn early{arrivals.front().site()};
    std::uint64_t missing = block.grid->launch->threads.count();
    for (const Warp& warp : block.warps) {
      missing -= std::popcount(warp.alive | warp.returned_early);
      early.threads += std::popcount(warp.returned_early);
      if (warp.returned_early != 0) early.statement = warp.returned_at;
    }
    if (missing > 0) return report_skip(arrivals.front(), missing);
    if (early.threads == 0) return;
    block.attachments.get<EarlyReturn>() = early;
    report_return(arrivals.front(), early, Severity::kWarning);
  }

  void on_undefined_use(const Place& place, Use /*use*/, const Origin& origin) override {
    const EarlyReturn& early = place.block().attachments.get<EarlyReturn>();
    if (origin.shared_variable != 0 && early.threads > 0)
      report_return(place, early, Severity::kError);
  }

 private:
  void report_split(const Place& first, const Place& other) {
    findings_.add(FindingId::kBarrierDivergence, first, 0, [&](FindingBuilder& builder) {
      builder.at(first.site(), "barrier");
      const bool same_line = first.site() == other.site();
      const SiteId other_site = same_line ? other.frame->caller_site : other.site();
      return evidence::BarrierSplit{builder.at(other_site, "other barrier"), thread_at(other),
                                    same_line};
    });
  }

  void report_skip(const Place& place, std::uint64_t missing) {
    findings_.add(FindingId::kBarrierDivergence, place, 0, [&](FindingBuilder& builder) {
      builder.at(place.site(), "barrier");
      return evidence::BarrierSkipped{missing, place.grid().launch->threads.count()};
    });
  }

  void report_return(const Place& place, const EarlyReturn& early, Severity severity) {
    const bool harmful = severity == Severity::kError;
    findings_.add(
        FindingId::kBarrierDivergence, place, harmful ? 1 : 2, [&](FindingBuilder& builder) {
          builder.at(early.barrier, "barrier");
          builder.finding.severity = severity;
          return evidence::EarlyReturn{early.threads, builder.at(early.statement, "return")};
        });
  }
};

}  // namespace

Checker make_barrier_checker(Findings& findings) {
  return std::make_unique<BarrierChecker>(findings);
}

}  // namespace warpschool::sim
