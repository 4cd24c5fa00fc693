// A footprint is a set of bytes for each way of touching them, and a table says which ways clash.
#include "gpu/checks/streams.h"

#include <map>

#include "gpu/checks/footprints.h"
#include "gpu/checks/trace.h"

namespace warpschool::sim {
namespace {

// For each way, the kept ways that may meet it unordered.
constexpr std::array<Mask, kHostWrites + 1> kMayMeet = {
    /* kStores */ 0,
    /* kCopiesTo */ bit(kPolls),
    /* kUpdates */ bit(kUpdates) | bit(kSignals) | bit(kPolls),
    /* kSignals */ bit(kUpdates) | bit(kSignals) | bit(kPolls),
    /* kLoads */ bit(kLoads) | bit(kPolls),
    /* kPolls */ bit(kCopiesTo) | bit(kUpdates) | bit(kSignals) | bit(kLoads) | bit(kPolls),
    /* kReleases */ kAllLanes,
    /* kHostReads */ bit(kSignals) | bit(kLoads) | bit(kPolls),
    /* kHostWrites */ bit(kSignals) | bit(kPolls)};

bool is_write(Way way) { return way < kLoads || way == kHostWrites; }

Way way_of(const Access& access) {
  const Ordering& ordering = access.ordering;
  if (access.kind == AccessKind::kLoad)
    return ordering.atomic || ordering.tests_flag ? kPolls : kLoads;
  if (access.kind == AccessKind::kStore) return access.is_strong() ? kSignals : kStores;
  return ordering.scope == Scope::kSystem ? kSignals : kUpdates;
}

void add_bytes(ByteSet& bytes, const Access& access) {
  if (access.pattern != Pattern::kScattered) {
    const std::uint64_t length = access.size * (access.pattern == Pattern::kRuns ? kPieceLanes : 1);
    // Two pieces are often the same bytes, or one run.
    for (unsigned lane = 0; lane < kWarpSize; lane += 2 * kPieceLanes) {
      const std::uint64_t first = access.offset(lane);
      const std::uint64_t gap = access.offset(lane + kPieceLanes) - first;
      if (lane > 0 && first == access.offset(0) && gap == access.offset(kPieceLanes) - first)
        return;
      bytes.insert(first, gap <= length ? gap + length : length);
      if (gap > length) bytes.insert(first + gap, length);
    }
  } else if (access.place.lanes == kAllLanes && access.allocation->base % access.size == 0) {
    bytes.insert_each(*access.addresses, access.allocation->base, access.size);
  } else {
    access.for_each_run(
        [&](std::uint64_t offset, std::uint64_t size) { bytes.insert(offset, size); });
  }
}

Mask ways_that_clash_with(Way way) { return low_bits(kReleases) & ~kMayMeet[way]; }

Evidence unordered_access(FindingBuilder& builder, const Allocation& allocation,
                          std::uint64_t offset, Way way, const Conflict& conflict) {
  const Call& call = conflict.footprint->operation->call;
  trace_stream_race(builder, *conflict.footprint->operation);
  builder.at(conflict.footprint->sites[conflict.way], "other access");
  return evidence::UnorderedAccess{std::string(call.function),
                                   builder.at(call, "other operation"),
                                   is_write(conflict.way),
                                   builder.about(allocation),
                                   is_write(way),
                                   offset};
}

}  // namespace

// Kept with an allocation.
struct StreamChecker::InFlight {
  std::map<std::size_t, Footprints> by_timeline;
  std::uint64_t turn = 0;  // in which the next two were found
  Footprint* running = nullptr;
  bool has_rivals = false;  // operations that are not ordered before the running one

  Conflict find(std::uint64_t offset, std::uint64_t size, Mask ways, const StreamClock& clock) {
    for (auto& [timeline, footprints] : by_timeline) {
      const Conflict conflict = footprints.find(offset, size, ways, clock);
      if (conflict.footprint != nullptr) return conflict;
    }
    return {};
  }

  // The clock of an operation beyond `clock` that has released these bytes, if there is one.
  std::optional<StreamClock> find_release(std::uint64_t offset, std::uint64_t size,
                                          const StreamClock& clock) {
    const Footprint* releaser = find(offset, size, bit(kReleases), clock).footprint;
    return releaser == nullptr ? std::nullopt : std::optional(releaser->operation->clock);
  }
};

void StreamChecker::on_operation_resume(const Operation& operation) {
  running_ = operation.shared_from_this();
  has_fenced_ = false;
  ++turn_;
}

void StreamChecker::on_fence(const Place& /*place*/, Scope scope) {
  has_fenced_ |= scope != Scope::kBlock;
}

// Work that is yet to run may be unordered with what the host has waited for.
void StreamChecker::on_host_sync(const StreamClock& finished, bool is_idle) {
  if (is_idle) forget(finished);
}

void StreamChecker::forget(const StreamClock& clock) {
  ++turn_;
  std::erase_if(busy_, [&](const Allocation* allocation) {
    auto& by_timeline = allocation->attachments.get<InFlight>().by_timeline;
    for (auto& [timeline, footprints] : by_timeline) footprints.forget(clock);
    std::erase_if(by_timeline, [](const auto& entry) { return entry.second.empty(); });
    return by_timeline.empty();
  });
}

StreamChecker::InFlight& StreamChecker::enter(const Allocation& allocation) {
  auto& in_flight = allocation.attachments.get<InFlight>();
  if (in_flight.turn == turn_) return in_flight;
  in_flight.turn = turn_;
  in_flight.running = &in_flight.by_timeline[running_->stream].footprint_of(running_);
  in_flight.has_rivals = std::ranges::any_of(in_flight.by_timeline, [&](const auto& entry) {
    return entry.second.has_any_after(running_->clock);
  });
  busy_.insert(&allocation);
  return in_flight;
}

void StreamChecker::on_access(const Access& access) {
  InFlight& in_flight = enter(*access.allocation);
  const Way way = way_of(access);
  Footprint& mine = *in_flight.running;
  if (mine.sites[way] == 0) mine.sites[way] = access.place.site();
  const bool releases =
      access.is_strong() && access.changing != 0 && (has_fenced_ || access.ordering.releases);
  if (!releases && !in_flight.has_rivals) return add_bytes(mine.bytes[way], access);
  const Mask telling = ways_that_clash_with(way) | (access.is_strong() ? bit(kReleases) : 0);
  bool meets_rival = false;
  access.for_each_run([&](std::uint64_t offset, std::uint64_t size) {
    mine.bytes[way].insert(offset, size);
    if (releases) mine.bytes[kReleases].insert(offset, size);
    if (in_flight.has_rivals && !meets_rival)
      meets_rival = in_flight.find(offset, size, telling, running_->clock).footprint != nullptr;
  });
  for (const unsigned lane : each(meets_rival ? access.place.lanes : 0))
    check_lane(access, lane, in_flight);
}

void StreamChecker::check_lane(const Access& access, unsigned lane, InFlight& in_flight) {
  const Way way = way_of(access);
  const std::uint64_t offset = access.offset(lane);
  const Conflict conflict =
      in_flight.find(offset, access.size, ways_that_clash_with(way), running_->clock);
  if (conflict.footprint == nullptr) {
    if (way != kPolls && access.kind != AccessKind::kUpdate) return;
    if (const auto clock = in_flight.find_release(offset, access.size, running_->clock))
      forget(*clock);
    return;
  }
  const bool is_same_value = access.kind == AccessKind::kStore && is_write(conflict.way) &&
                             conflict.way != kUpdates && !has(access.changing, lane);
  if (is_same_value) return;
  findings_.add(FindingId::kStreamRace, access.place.with(bit(lane)), access.allocation->base,
                [&](FindingBuilder& builder) {
                  builder.at(access.place.site(), "access");
                  builder.at(running_->call, "launch");
                  return unordered_access(builder, *access.allocation, offset, way, conflict);
                });
}

void StreamChecker::on_agent_access(const AgentAccess& access) {
  if (access.allocation->is_shared()) return;
  for (const ByteRun& run : access.runs)
    on_transfer({access.allocation, run.offset, run.size, access.writes(), false,
                 access.kind == AccessKind::kUpdate});
}

void StreamChecker::on_transfer(const Transfer& transfer) {
  const auto& [allocation, offset, size, writes, is_kernels, is_atomic] = transfer;
  Way way = writes ? (is_kernels ? kStores : kCopiesTo) : kLoads;
  if (is_atomic) way = kUpdates;
  InFlight& in_flight = enter(*allocation);
  in_flight.running->bytes[way].insert(offset, size);
  if (way == kCopiesTo && size <= sizeof(std::uint64_t))
    in_flight.running->bytes[kReleases].insert(offset, size);
  if (!in_flight.has_rivals || is_kernels || reported_ == running_) return;
  const Conflict conflict =
      in_flight.find(offset, size, ways_that_clash_with(way), running_->clock);
  if (conflict.footprint == nullptr) return;
  reported_ = running_;
  FindingBuilder builder = findings_.start(FindingId::kStreamRace);
  builder.at(running_->call, "access");
  Evidence found = unordered_access(builder, *allocation, offset, way, conflict);
  findings_.add(builder, std::move(found));
}

void StreamChecker::check_host(const Transfer& transfer, const StreamClock& known,
                               const std::function<Call()>& place) {
  const Way way = transfer.writes ? kHostWrites : kHostReads;
  auto& in_flight = transfer.allocation->attachments.get<InFlight>();
  const Conflict conflict =
      in_flight.find(transfer.offset, transfer.size, ways_that_clash_with(way), known);
  if (conflict.footprint == nullptr) return acquire_on_host(transfer, known);
  FindingBuilder builder = findings_.start(FindingId::kHostRace);
  builder.at(place(), "access");
  Evidence found = unordered_access(builder, *transfer.allocation, transfer.offset, way, conflict);
  findings_.add(builder, std::move(found));
  // The rest of the host's loop would only say the same.
  in_flight.by_timeline.clear();
  ++turn_;
}

void StreamChecker::acquire_on_host(const Transfer& read, const StreamClock& known) {
  auto& in_flight = read.allocation->attachments.get<InFlight>();
  if (const auto clock = in_flight.find_release(read.offset, read.size, known)) forget(*clock);
}

bool StreamChecker::is_quiet(const Transfer& transfer, const StreamClock& known) const {
  const Mask ways = ways_that_clash_with(transfer.writes ? kHostWrites : kHostReads);
  auto& in_flight = transfer.allocation->attachments.get<InFlight>();
  return in_flight.find(transfer.offset, transfer.size, ways | bit(kReleases), known).footprint ==
         nullptr;
}

}  // namespace warpschool::sim
