// The diagram of dynamic shared memory. Its parts are learnt from the first block's stores.
#include <algorithm>

#include "gpu/checks/diagrams.h"

namespace warpschool::sim {
namespace {

constexpr std::size_t kMostParts = 24;

// The bytes that one line stores to, or fails to reach, with values of one size.
struct StoredRange {
  SiteId site = 0;
  unsigned size = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

// Kept with a grid. Its diagrams wait for the grid's end, when all the parts are known.
struct LearntLayout {
  void add(const StoredRange& more) {
    for (StoredRange& part : parts) {
      if (part.site != more.site || part.size != more.size) continue;
      part.start = std::min(part.start, more.start);
      part.end = std::max(part.end, more.end);
      return;
    }
    if (parts.size() < kMostParts) parts.push_back(more);
  }

  std::vector<StoredRange> parts;
  std::vector<std::shared_ptr<Diagram>> waiting;
  std::optional<std::uint32_t> first_block;  // to use the memory
};

LearntLayout& layout_of(const Grid& grid) { return grid.attachments.get<LearntLayout>(); }

class SharedLayoutObserver : public Observer {
 public:
  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind == Allocation::kDynamicShared;
  }

  void on_access(const Access& access) override {
    if (!access.writes() || !is_in_first_block(access.place)) return;
    const std::uint64_t* addresses = access.addresses->data();
    std::uint64_t low = ~0ULL;
    std::uint64_t high = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      if ((access.place.lanes >> lane & 1U) == 0) continue;
      if (addresses[lane] < low) low = addresses[lane];
      if (addresses[lane] > high) high = addresses[lane];
    }
    note(access.place, *access.allocation, access.size, low, high);
  }

  void on_fault(const Fault& fault) override {
    if (fault.allocation == nullptr || fault.allocation->kind != Allocation::kDynamicShared ||
        fault.kind == AccessKind::kLoad || !is_in_first_block(fault.place))
      return;
    note(fault.place, *fault.allocation, fault.size, fault.address, fault.address);
  }

  void on_grid_end(const Grid& grid) override {
    LearntLayout& layout = layout_of(grid);
    for (const std::shared_ptr<Diagram>& waiting : layout.waiting) {
      for (const StoredRange& part : layout.parts) {
        std::get<diagram::SharedLayout>(*waiting).parts.push_back(
            {site_of(grid.machine->program, part.site), part.start, part.end, part.size});
      }
    }
  }

 private:
  static bool is_in_first_block(const Place& place) {
    std::optional<std::uint32_t>& first = layout_of(place.grid()).first_block;
    if (!first) first = place.block().serial;
    return first == place.block().serial;
  }

  static void note(const Place& place, const Allocation& block, unsigned size, std::uint64_t low,
                   std::uint64_t high) {
    layout_of(place.grid())
        .add(
            {place.site(), size, as_signed(low - block.base), as_signed(high - block.base + size)});
  }
};

}  // namespace

void add_shared_diagram(FindingBuilder& builder, const Place& place, std::int64_t offset,
                        unsigned size) {
  LearntLayout& layout = layout_of(place.grid());
  layout.add({place.site(), size, offset, offset + size});
  builder.diagram = layout.waiting.emplace_back(std::make_shared<Diagram>(
      diagram::SharedLayout{as_signed(place.grid().launch->dynamic_shared), offset, size}));
}

void add_shared_diagram(FindingBuilder& builder, const Access& access, unsigned lane) {
  if (access.allocation->kind != Allocation::kDynamicShared) return;
  add_shared_diagram(builder, access.place, as_signed(access.offset(lane)), access.size);
}

Checker make_shared_layout_observer() { return std::make_unique<SharedLayoutObserver>(); }

}  // namespace warpschool::sim
