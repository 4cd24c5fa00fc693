// Finds missing order between streams, and between the host and the device.
//
// The simulator runs each operation as soon as it is issued, but a GPU need not. So an operation's
// footprint is kept until the host has waited for it, and whatever touches the same bytes without
// being ordered after it is reported.
#include <list>

#include "sim/checks/byte_set.h"
#include "sim/checks/checkers.h"
#include "sim/checks/trace.h"

namespace warpschool::sim {
namespace {

// For one allocation. Older footprints are dropped, which may hide a race but never invents one.
constexpr std::size_t kMostFootprints = 64;

struct Footprint {
  std::shared_ptr<const Operation> operation;
  std::array<ByteSet, 3> bytes;   // by AccessKind
  std::array<SiteId, 3> sites{};  // the first line of a kernel to make each kind of access
  bool is_rival = false;          // not ordered before the operation now running
};

struct Footprints {
  std::list<Footprint> in_flight;
  std::shared_ptr<const Operation> compared_with;
  bool has_rivals = false;
};

struct Clash {
  const Footprint* footprint = nullptr;
  AccessKind kind = AccessKind::kLoad;
};

Clash find_clash(const Footprints& footprints, std::uint64_t offset, std::uint64_t size,
                 AccessKind kind, bool from_host) {
  for (const Footprint& footprint : footprints.in_flight) {
    if (!footprint.is_rival && !from_host) continue;
    for (const AccessKind theirs : {AccessKind::kStore, AccessKind::kUpdate, AccessKind::kLoad}) {
      const bool compatible = theirs == kind && kind != AccessKind::kStore;
      if (!compatible && footprint.bytes[static_cast<std::size_t>(theirs)].overlaps(offset, size))
        return {&footprint, theirs};
    }
  }
  return {};
}

Evidence unordered_access(FindingBuilder& builder, const Allocation& allocation,
                          std::uint64_t offset, AccessKind kind, const Clash& clash) {
  const Call& call = clash.footprint->operation->call;
  trace_clash(builder, *clash.footprint->operation);
  builder.at(clash.footprint->sites[static_cast<std::size_t>(clash.kind)], "other access");
  return evidence::UnorderedAccess{
      std::string(call.function),      builder.at(call, "other operation"),
      clash.kind != AccessKind::kLoad, builder.about(allocation),
      kind != AccessKind::kLoad,       offset};
}

class StreamChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_operation_start(const Operation& operation) override {
    running_ = std::make_shared<Operation>(operation);
  }
  void on_operation_end() override { running_.reset(); }

  void on_host_sync(const StreamClock& finished) override {
    std::erase_if(busy_, [&](const Allocation* allocation) {
      auto& in_flight = allocation->attachments.get<Footprints>().in_flight;
      in_flight.remove_if(
          [&](const Footprint& footprint) { return footprint.operation->is_before(finished); });
      return in_flight.empty();
    });
  }

  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind < Allocation::kStaticShared;
  }

  void on_access(const Access& access) override {
    if (!running_) return;
    Footprints& footprints = enter(*access.allocation);
    const auto kind = static_cast<std::size_t>(access.kind);
    Footprint& mine = footprints.in_flight.back();
    if (mine.sites[kind] == 0) mine.sites[kind] = access.place.site();
    access.for_each_run(
        [&](std::uint64_t offset, std::uint64_t size) { mine.bytes[kind].insert(offset, size); });
    for (const unsigned lane : each(footprints.has_rivals ? access.place.lanes : 0)) {
      check_lane(access, lane, footprints);
    }
  }

  void on_transfer(const Transfer& transfer) override {
    const AccessKind kind = transfer.writes ? AccessKind::kStore : AccessKind::kLoad;
    if (!running_) return check_host(transfer, kind);
    Footprints& footprints = enter(*transfer.allocation);
    footprints.in_flight.back().bytes[static_cast<std::size_t>(kind)].insert(transfer.offset,
                                                                             transfer.size);
    const Clash clash = find_clash(footprints, transfer.offset, transfer.size, kind, false);
    if (clash.footprint == nullptr || reported_ == running_) return;
    reported_ = running_;
    FindingBuilder builder = findings_.start(FindingId::kStreamRace);
    builder.at(running_->call, "access");
    findings_.add(builder,
                  unordered_access(builder, *transfer.allocation, transfer.offset, kind, clash));
  }

 private:
  // Makes the running operation's footprint the allocation's last.
  Footprints& enter(const Allocation& allocation) {
    auto& footprints = allocation.attachments.get<Footprints>();
    if (footprints.compared_with == running_) return footprints;
    footprints.compared_with = running_;
    footprints.has_rivals = false;
    if (footprints.in_flight.size() == kMostFootprints) footprints.in_flight.pop_front();
    for (Footprint& footprint : footprints.in_flight) {
      footprint.is_rival = !footprint.operation->is_before(running_->clock);
      footprints.has_rivals |= footprint.is_rival;
    }
    footprints.in_flight.push_back({running_});
    busy_.insert(&allocation);
    return footprints;
  }

  void check_lane(const Access& access, unsigned lane, const Footprints& footprints) {
    const Clash clash =
        find_clash(footprints, access.offset(lane), access.size, access.kind, false);
    const bool same_value = access.kind == AccessKind::kStore && clash.kind == AccessKind::kStore &&
                            !has(access.changing, lane);
    if (clash.footprint == nullptr || same_value) return;
    findings_.add(FindingId::kStreamRace, access.place.with(bit(lane)), access.allocation->base,
                  [&](FindingBuilder& builder) {
                    builder.at(access.place.site(), "access");
                    builder.at(running_->call, "launch");
                    return unordered_access(builder, *access.allocation, access.offset(lane),
                                            access.kind, clash);
                  });
  }

  void check_host(const Transfer& transfer, AccessKind kind) {
    auto& footprints = transfer.allocation->attachments.get<Footprints>();
    const Clash clash = find_clash(footprints, transfer.offset, transfer.size, kind, true);
    if (clash.footprint == nullptr) return;
    FindingBuilder builder = findings_.start(FindingId::kHostRace);
    builder.at(Call{"", capture_trace()}, "access");
    findings_.add(builder,
                  unordered_access(builder, *transfer.allocation, transfer.offset, kind, clash));
    // The rest of the host's loop would only say the same.
    footprints.in_flight.clear();
  }

  std::shared_ptr<const Operation> running_;
  std::shared_ptr<const Operation> reported_;
  std::set<const Allocation*> busy_;
};

}  // namespace

Checker make_stream_checker(Findings& findings) {
  return std::make_unique<StreamChecker>(findings);
}

}  // namespace warpschool::sim
