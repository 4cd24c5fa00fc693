// Finds two `extern __shared__` arrays that are taken for separate memory.
//
// Declaring two is fine, and so is carving one block through both. The mistake shows as two lines
// each storing to the block's first byte, with no read between.
#include <utility>

#include "gpu/checks/checkers.h"
#include "gpu/checks/diagrams.h"

namespace warpschool::sim {
namespace {

struct FirstByte {
  SiteId unread_store = 0;
};

class AliasChecker : public Recorder {
 public:
  using Recorder::Recorder;

  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind == Allocation::kDynamicShared;
  }

  void on_access(const Access& access) override {
    const auto& arrays = access.place.grid().facts().aliased_arrays;
    for (const unsigned lane : each(arrays.empty() ? 0 : access.place.lanes)) {
      if (access.offset(lane) != 0) continue;
      const SiteId store = access.kind == AccessKind::kStore ? access.place.site() : 0;
      const SiteId earlier =
          std::exchange(access.allocation->attachments.get<FirstByte>().unread_store, store);
      if (store == 0 || earlier == 0 || earlier == store) continue;
      findings_.add(FindingId::kSharedAlias, access.place.with(bit(lane)), 0,
                    [&](FindingBuilder& builder) {
                      builder.at(store, "access");
                      add_shared_diagram(builder, access, lane);
                      return evidence::SharedAlias{plain_name(arrays[0]), plain_name(arrays[1]),
                                                   builder.at(earlier, "other access")};
                    });
    }
  }
};

}  // namespace

Checker make_alias_checker(Findings& findings) { return std::make_unique<AliasChecker>(findings); }

}  // namespace warpschool::sim
