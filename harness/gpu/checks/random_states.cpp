// Finds a kernel that draws from a copy of its cuRAND state, and never stores the copy back.
//
// Memory holds states if cuRAND's own code has written it. Leaving one as it was is harmless in a
// program that draws once, so the warning waits for a second launch to read the same bytes.
#include <utility>

#include "gpu/checks/byte_set.h"
#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

// Kept with an allocation.
struct GeneratorStates {
  bool exist = false;
  std::uint64_t grid = 0;  // the last to touch them
  bool has_grid_written = false;
  ByteSet read_by_grid;
  ByteSet drawn_from;  // by earlier grids, with no write since
  SiteId read_at = 0;

  void note_write() {
    has_grid_written = true;
    read_by_grid = {};
    drawn_from = {};
    read_at = 0;
  }
};

class RandomStateChecker : public Recorder {
 public:
  explicit RandomStateChecker(Findings& findings) : Recorder(findings) { is_listening = false; }

  void on_grid_start(const Grid& grid) override {
    is_listening |= grid.facts().draws_random_numbers;
    ++grids_;
  }

  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind < Allocation::kParameters;
  }

  void on_transfer(const Transfer& transfer) override {
    if (is_listening && transfer.writes)
      transfer.allocation->attachments.get<GeneratorStates>().note_write();
  }

  void on_access(const Access& access) override {
    auto& states = access.allocation->attachments.get<GeneratorStates>();
    states.exist |= access.writes() && access.place.instruction->is_generators;
    if (!states.exist) return;
    if (std::exchange(states.grid, grids_) != grids_) {
      states.has_grid_written = false;
      states.drawn_from.insert(std::exchange(states.read_by_grid, {}));
    }
    if (access.writes()) return states.note_write();
    if (states.has_grid_written || !access.place.grid().facts().draws_random_numbers) return;
    if (states.read_at == 0) states.read_at = access.place.site();
    bool is_drawn_again = false;
    access.for_each_run([&](std::uint64_t offset, std::uint64_t size) {
      states.read_by_grid.insert(offset, size);
      is_drawn_again |= states.drawn_from.overlaps(offset, size);
    });
    if (is_drawn_again) report(access, states.read_at);
  }

 private:
  void report(const Access& access, SiteId read_at) {
    findings_.add(FindingId::kRandomState, access.place, access.allocation->base,
                  [&](FindingBuilder& builder) {
                    builder.finding.severity = Severity::kWarning;
                    builder.at(read_at, "read");
                    return evidence::StateNotStored{builder.about(*access.allocation)};
                  });
  }

  std::uint64_t grids_ = 0;
};

}  // namespace

Checker make_random_state_checker(Findings& findings) {
  return std::make_unique<RandomStateChecker>(findings);
}

}  // namespace warpschool::sim
