// A release needs a fence before it, or release semantics of its own. Any atomic or volatile read
// counts as an acquire: programs rarely put a fence after one, and GPUs do not punish them for it.
#include "gpu/checks/happens_before.h"

#include <algorithm>
#include <utility>

namespace warpschool::sim {
namespace {

constexpr unsigned kEvery = 0xff;

std::uint64_t key(std::uint32_t block, unsigned warp = kEvery, unsigned lane = kEvery) {
  return std::uint64_t{block} << 16U | warp << 8U | lane;
}

void merge(VectorClock& into, const VectorClock& from) {
  for (const auto& [object, version] : from) into[object] = std::max(into[object], version);
}

std::size_t index(Scope scope) { return scope == Scope::kBlock ? 0 : 1; }

}  // namespace

void SyncObject::append(Log& log, std::uint32_t value) const {
  if (log.empty() || log.back().second < value) log.emplace_back(version_, value);
}

std::uint32_t SyncObject::value_at(const Log& log, std::uint32_t version) {
  const auto after = std::ranges::upper_bound(log, version, {}, &Log::value_type::first);
  return after == log.begin() ? 0 : std::prev(after)->second;
}

void SyncObject::release(const Snapshot& snapshot) {
  ++version_;
  for (const auto& [who, time] : snapshot.times) append(times_[who], time);
  for (const auto& [object, version] : snapshot.acquired) {
    if (object != this) append(inherited_[object], version);
  }
}

void SyncObject::acquire_into(VectorClock& acquired) const { acquired[this] = version_; }

bool SyncObject::covers(const VectorClock& acquired, const Stamp& stamp) {
  if (acquired.empty()) return false;
  VectorClock visited;
  std::vector<std::pair<const SyncObject*, std::uint32_t>> open(acquired.begin(), acquired.end());
  for (std::size_t i = 0; i < open.size(); ++i) {
    const auto [object, version] = open[i];
    if (visited[object] >= version) continue;
    visited[object] = version;
    for (const std::uint64_t who : {key(stamp.block), key(stamp.block, stamp.warp),
                                    key(stamp.block, stamp.warp, stamp.lane)}) {
      const auto log = object->times_.find(who);
      if (log != object->times_.end() && stamp.time < value_at(log->second, version)) return true;
    }
    for (const auto& [other, log] : object->inherited_)
      open.emplace_back(other, value_at(log, version));
  }
  return false;
}

Time HappensBefore::LaneTable::between(unsigned lane, unsigned other) const {
  return pairs ? std::max(all, (*pairs)[lane][other]) : all;
}

void HappensBefore::LaneTable::join(Mask lanes, Time now) {
  if (lanes == kAllLanes) {
    all = now;
    return;
  }
  if (!pairs) pairs = std::make_unique<PerLane<PerLane<Time>>>();
  PerLane<Time> joined{};
  for (const unsigned lane : each(lanes)) {
    for (unsigned other = 0; other < kWarpSize; ++other)
      joined[other] = std::max(joined[other], (*pairs)[lane][other]);
  }
  for (const unsigned lane : each(lanes)) joined[lane] = now;
  for (const unsigned lane : each(lanes)) (*pairs)[lane] = joined;
}

void HappensBefore::start(const Block& block, SyncObjects& objects) {
  objects_ = &objects;
  serial_ = block.serial;
  warps_.resize(block.warps.size());
  const auto launched = objects.by_child.find(block.grid->launch->child_number);
  if (launched != objects.by_child.end()) launched->second.acquire_into(acquired_);
}

bool HappensBefore::precedes(const Stamp& earlier, bool was_read, unsigned warp,
                             unsigned lane) const {
  const WarpOrder& mine = warps_[warp];
  if (earlier.block == serial_) {
    if (earlier.time < barrier_time_) return true;
    if (earlier.warp == warp &&
        (earlier.lane == lane ||
         earlier.time < (was_read ? mine.met : mine.synced).between(lane, earlier.lane))) {
      return true;
    }
  }
  return (mine.threads && SyncObject::covers((*mine.threads)[lane].acquired, earlier)) ||
         SyncObject::covers(acquired_, earlier);
}

HappensBefore::ThreadOrder& HappensBefore::thread(unsigned warp, unsigned lane) {
  only_barriers_ = false;
  auto& threads = warps_[warp].threads;
  if (!threads) threads = std::make_unique<PerLane<ThreadOrder>>();
  return (*threads)[lane];
}

// Threads commonly fence, meet at a barrier, and leave one of them to raise the flag for all.
void HappensBefore::block_barrier() {
  barrier_time_ = ++clock_;
  only_barriers_ = true;
  for (WarpOrder& warp : warps_) {
    if (!warp.threads) continue;
    for (ThreadOrder& each_thread : *warp.threads)
      merge(acquired_, std::exchange(each_thread.acquired, {}));
  }
  if (std::exchange(fenced_since_barrier_, false)) {
    block_fence_ = std::make_shared<Snapshot>(Snapshot{{{key(serial_), barrier_time_}}, acquired_});
  }
}

void HappensBefore::lanes_meet(unsigned warp, Mask lanes, bool orders_memory) {
  only_barriers_ = false;
  warps_[warp].met.join(lanes, ++clock_);
  if (orders_memory) warps_[warp].synced.join(lanes, clock_);
  if (warps_[warp].threads) share_among(warp, lanes);
}

// One lane often waits on a flag for its whole warp, and then tells the others by any collective.
void HappensBefore::share_among(unsigned warp, Mask lanes) {
  VectorClock acquired;
  bool fenced = false;
  for (const unsigned lane : each(lanes)) {
    merge(acquired, thread(warp, lane).acquired);
    fenced |= std::exchange(thread(warp, lane).fenced_since_meeting, false);
  }
  for (const unsigned lane : each(lanes)) thread(warp, lane).acquired = acquired;
  if (!fenced) return;
  const auto shared = std::make_shared<Snapshot>(snapshot(warp, first_lane(lanes)));
  for (const unsigned lane : each(lanes))
    shared->times.emplace_back(key(serial_, warp, lane), clock_);
  for (const unsigned lane : each(lanes)) thread(warp, lane).fences = {shared, shared};
}

Snapshot HappensBefore::snapshot(unsigned warp, unsigned lane) {
  const LaneTable& synced = warps_[warp].synced;
  Snapshot taken{{{key(serial_, warp, lane), ++clock_},
                  {key(serial_), barrier_time_},
                  {key(serial_, warp), synced.all}},
                 acquired_};
  for (const unsigned other : each(synced.pairs ? kAllLanes : 0)) {
    if (synced.between(lane, other) > synced.all)
      taken.times.emplace_back(key(serial_, warp, other), synced.between(lane, other));
  }
  merge(taken.acquired, thread(warp, lane).acquired);
  return taken;
}

void HappensBefore::fence(unsigned warp, unsigned lane, Scope scope) {
  const auto taken = std::make_shared<const Snapshot>(snapshot(warp, lane));
  ThreadOrder& mine = thread(warp, lane);
  mine.fences[index(Scope::kBlock)] = taken;
  if (scope == Scope::kBlock) return;
  mine.fences[index(Scope::kDevice)] = taken;
  mine.fenced_since_meeting = fenced_since_barrier_ = true;
}

void HappensBefore::synchronise(const Access& access) {
  // Most atomics only count: nothing has been released, and there is no fence to release.
  if (objects_->by_address_and_block.empty() && !access.ordering.releases && !block_fence_ &&
      !warps_[access.place.warp->index].threads)
    return;
  for (const unsigned lane : each(access.place.lanes)) synchronise_lane(access, lane);
}

void HappensBefore::synchronise_lane(const Access& access, unsigned lane) {
  const unsigned warp = access.place.warp->index;
  const std::uint64_t address = (*access.addresses)[lane];
  const bool block_only = access.allocation->is_shared() || access.ordering.scope == Scope::kBlock;
  auto& objects = objects_->by_address_and_block;
  if (access.kind != AccessKind::kStore && !objects.empty()) {
    for (const std::uint32_t block : {serial_, SyncObjects::kEveryBlock}) {
      const auto object = objects.find({address, block});
      if (object != objects.end()) acquire_from(object->second, warp, lane);
    }
  }
  if (access.kind == AccessKind::kLoad) return;
  const std::uint32_t widest = block_only ? serial_ : SyncObjects::kEveryBlock;
  if (access.ordering.releases) return release_to(objects[{address, widest}], warp, lane);
  if (block_fence_ && !access.allocation->is_shared())
    objects[{address, widest}].release(*block_fence_);
  if (!warps_[warp].threads) return;
  const auto& [narrow, wide] = (*warps_[warp].threads)[lane].fences;
  if (wide) objects[{address, widest}].release(*wide);
  if (narrow != wide) objects[{address, serial_}].release(*narrow);
}

void HappensBefore::release_to(SyncObject& object, unsigned warp, unsigned lane) {
  object.release(snapshot(warp, lane));
}

void HappensBefore::acquire_from(const SyncObject& object, unsigned warp, unsigned lane) {
  object.acquire_into(thread(warp, lane).acquired);
}

// No memory has so low an address.
SyncObject& HappensBefore::barrier_object(unsigned barrier) {
  return objects_->by_address_and_block[{barrier, serial_}];
}

}  // namespace warpschool::sim
