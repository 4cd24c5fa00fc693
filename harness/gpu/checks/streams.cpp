// A footprint is a set of bytes for each way of touching them, and a table says which ways clash.
#include "gpu/checks/streams.h"

#include <list>

#include "gpu/checks/byte_set.h"
#include "gpu/checks/trace.h"

namespace warpschool::sim {

// For one allocation. Older footprints are dropped, which may hide a race but never invents one.
constexpr std::size_t kMostFootprints = 64;

// Those that write come first, as they make the better finding.
enum Way : std::uint8_t {
  kStores,
  kCopiesTo,  // a copy, a memset or a host function, any of which may be setting a flag
  kUpdates,   // an atomic of the device's scope
  kSignals,   // a volatile store, or an atomic one
  kLoads,
  kPolls,  // an atomic load, or a volatile one whose value is tested
  kHostReads,
  kHostWrites,
};
constexpr std::size_t kKeptWays = kHostReads;

struct Footprint {
  std::shared_ptr<const Operation> operation;
  std::array<ByteSet, kKeptWays> bytes;
  std::array<SiteId, kKeptWays> sites{};  // the first line of a kernel to touch in each way
  ByteSet released;                       // flags that were set after a fence
  bool is_rival = false;                  // not ordered before the operation now running
};

namespace {

// For each way, the kept ways that may meet it unordered.
constexpr std::array<Mask, kHostWrites + 1> kMayMeet = {
    /* kStores */ 0,
    /* kCopiesTo */ bit(kPolls),
    /* kUpdates */ bit(kUpdates) | bit(kSignals) | bit(kPolls),
    /* kSignals */ bit(kUpdates) | bit(kSignals) | bit(kPolls),
    /* kLoads */ bit(kLoads) | bit(kPolls),
    /* kPolls */ bit(kCopiesTo) | bit(kUpdates) | bit(kSignals) | bit(kLoads) | bit(kPolls),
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

struct Conflict {
  const Footprint* footprint = nullptr;
  Way way = kLoads;
};

template <class IsRival>
Conflict find_conflict(const std::list<Footprint>& footprints, std::uint64_t offset,
                       std::uint64_t size, Way way, IsRival is_rival) {
  for (const Footprint& footprint : footprints) {
    if (!is_rival(footprint)) continue;
    for (const unsigned theirs : each(low_bits(kKeptWays) & ~kMayMeet[way])) {
      if (footprint.bytes[theirs].overlaps(offset, size))
        return {&footprint, static_cast<Way>(theirs)};
    }
  }
  return {};
}

// The clock of a rival that has released these bytes, if there is one.
template <class IsRival>
std::optional<StreamClock> find_release(const std::list<Footprint>& footprints,
                                        std::uint64_t offset, std::uint64_t size,
                                        IsRival is_rival) {
  for (const Footprint& footprint : footprints) {
    if (is_rival(footprint) && footprint.released.overlaps(offset, size))
      return footprint.operation->clock;
  }
  return std::nullopt;
}

bool is_marked_rival(const Footprint& footprint) { return footprint.is_rival; }

auto is_unknown_to(const StreamClock& host) {
  return [&host](const Footprint& footprint) { return !footprint.operation->is_before(host); };
}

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
struct StreamChecker::Footprints {
  std::list<Footprint> in_flight;
  std::uint64_t turn = 0;  // in which the last is the running operation's, and rivals were marked
  bool has_rivals = false;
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
  host_ = finished;
  if (is_idle) forget(finished);
}

void StreamChecker::forget(const StreamClock& clock) {
  ++turn_;
  std::erase_if(busy_, [&](const Allocation* allocation) {
    auto& in_flight = allocation->attachments.get<Footprints>().in_flight;
    in_flight.remove_if(
        [&](const Footprint& footprint) { return footprint.operation->is_before(clock); });
    return in_flight.empty();
  });
}

// Makes the running operation's footprint the allocation's last.
StreamChecker::Footprints& StreamChecker::enter(const Allocation& allocation) {
  auto& footprints = allocation.attachments.get<Footprints>();
  if (footprints.turn == turn_) return footprints;
  footprints.turn = turn_;
  footprints.has_rivals = false;
  std::list<Footprint>& in_flight = footprints.in_flight;
  const auto own = std::ranges::find(in_flight, running_, &Footprint::operation);
  if (own != in_flight.end()) {
    in_flight.splice(in_flight.end(), in_flight, own);
  } else {
    if (in_flight.size() == kMostFootprints) in_flight.pop_front();
    in_flight.push_back({running_});
  }
  for (Footprint& footprint : in_flight) {
    footprint.is_rival = !footprint.operation->is_before(running_->clock);
    footprints.has_rivals |= footprint.is_rival;
  }
  busy_.insert(&allocation);
  return footprints;
}

void StreamChecker::on_access(const Access& access) {
  Footprints& footprints = enter(*access.allocation);
  const Way way = way_of(access);
  Footprint& mine = footprints.in_flight.back();
  if (mine.sites[way] == 0) mine.sites[way] = access.place.site();
  const bool releases =
      access.is_strong() && access.changing != 0 && (has_fenced_ || access.ordering.releases);
  access.for_each_run([&](std::uint64_t offset, std::uint64_t size) {
    mine.bytes[way].insert(offset, size);
    if (releases) mine.released.insert(offset, size);
  });
  for (const unsigned lane : each(footprints.has_rivals ? access.place.lanes : 0))
    check_lane(access, lane, footprints);
}

void StreamChecker::check_lane(const Access& access, unsigned lane, const Footprints& footprints) {
  const Way way = way_of(access);
  const std::uint64_t offset = access.offset(lane);
  const Conflict conflict =
      find_conflict(footprints.in_flight, offset, access.size, way, is_marked_rival);
  if (conflict.footprint == nullptr) {
    if (way != kPolls && access.kind != AccessKind::kUpdate) return;
    if (const auto clock = find_release(footprints.in_flight, offset, access.size, is_marked_rival))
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

void StreamChecker::on_transfer(const Transfer& transfer) {
  const auto& [allocation, offset, size, writes, is_kernels] = transfer;
  const Way way = writes ? (is_kernels ? kStores : kCopiesTo) : kLoads;
  Footprints& footprints = enter(*allocation);
  Footprint& mine = footprints.in_flight.back();
  mine.bytes[way].insert(offset, size);
  if (way == kCopiesTo && size <= sizeof(std::uint64_t)) mine.released.insert(offset, size);
  if (!footprints.has_rivals || is_kernels || reported_ == running_) return;
  const Conflict conflict = find_conflict(footprints.in_flight, offset, size, way, is_marked_rival);
  if (conflict.footprint == nullptr) return;
  reported_ = running_;
  FindingBuilder builder = findings_.start(FindingId::kStreamRace);
  builder.at(running_->call, "access");
  Evidence found = unordered_access(builder, *allocation, offset, way, conflict);
  findings_.add(builder, std::move(found));
}

void StreamChecker::check_host(const Transfer& transfer, const std::function<Call()>& place) {
  const auto& [allocation, offset, size, writes, is_kernels] = transfer;
  const Way way = writes ? kHostWrites : kHostReads;
  auto& in_flight = allocation->attachments.get<Footprints>().in_flight;
  const Conflict conflict = find_conflict(in_flight, offset, size, way, is_unknown_to(host_));
  if (conflict.footprint == nullptr) return acquire_on_host(transfer);
  FindingBuilder builder = findings_.start(FindingId::kHostRace);
  builder.at(place(), "access");
  Evidence found = unordered_access(builder, *allocation, offset, way, conflict);
  findings_.add(builder, std::move(found));
  // The rest of the host's loop would only say the same.
  in_flight.clear();
  ++turn_;
}

void StreamChecker::acquire_on_host(const Transfer& read) {
  const auto& in_flight = read.allocation->attachments.get<Footprints>().in_flight;
  if (const auto clock = find_release(in_flight, read.offset, read.size, is_unknown_to(host_)))
    forget(*clock);
}

bool StreamChecker::is_quiet(const Transfer& transfer) const {
  const auto& [allocation, offset, size, writes, is_kernels] = transfer;
  const auto& in_flight = allocation->attachments.get<Footprints>().in_flight;
  const Way way = writes ? kHostWrites : kHostReads;
  return find_conflict(in_flight, offset, size, way, is_unknown_to(host_)).footprint == nullptr &&
         !find_release(in_flight, offset, size, is_unknown_to(host_));
}

}  // namespace warpschool::sim
