// The patterns are those of the manual's "Release and Acquire Patterns": a fence and then an atomic
// or volatile write, and such a read and then a fence. Either may be one instruction.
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
  for (const auto& [object, versions] : from) {
    auto& known = into[object];
    for (unsigned level = 0; level < kLevels; ++level)
      known[level] = std::max(known[level], versions[level]);
  }
}

Level level_of(Scope scope) { return scope == Scope::kBlock ? kAcquiredInBlock : kAcquired; }

// NVIDIA's libraries know what their GPUs need.
Level level_of(const Access& read) {
  const bool is_librarys =
      read.place.trusted() ||
      (read.ordering.is_volatile && read.place.instruction->source != SourceKind::kUser);
  if (is_librarys) return kAcquired;
  return read.ordering.acquires ? level_of(read.ordering.scope) : kObserved;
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
  for (const auto& [object, versions] : snapshot.acquired) {
    if (object != this) append(inherited_[object], versions[kObserved]);
  }
}

void SyncObject::acquire_into(VectorClock& acquired, Level level) const {
  std::fill_n(acquired[this].begin(), level + 1, version_);
}

bool SyncObject::covers(const VectorClock& acquired, const Stamp& stamp, Level level) {
  if (acquired.empty()) return false;
  std::map<const SyncObject*, std::uint32_t> visited;
  std::vector<std::pair<const SyncObject*, std::uint32_t>> open;
  for (const auto& [object, versions] : acquired) open.emplace_back(object, versions[level]);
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

Relation HappensBefore::relation(const Stamp& earlier, bool was_read, unsigned warp, unsigned lane,
                                 bool asks_for_fence) const {
  const WarpOrder& mine = warps_[warp];
  if (earlier.block == serial_) {
    if (earlier.time < barrier_time_) return Relation::kWithinBlock;
    if (earlier.warp == warp &&
        (earlier.lane == lane ||
         earlier.time < (was_read ? mine.met : mine.synced).between(lane, earlier.lane))) {
      return Relation::kWithinBlock;
    }
  }
  const auto is_covered = [&](Level level) {
    return SyncObject::covers(acquired_, earlier, level) ||
           (mine.threads && SyncObject::covers((*mine.threads)[lane].acquired, earlier, level));
  };
  if (asks_for_fence && is_covered(earlier.block == serial_ ? kAcquiredInBlock : kAcquired))
    return Relation::kFlagAndFence;
  return is_covered(kObserved) ? Relation::kFlagAlone : Relation::kNone;
}

bool HappensBefore::follows_only_by_lock(unsigned warp, unsigned lane) const {
  if (!acquired_.empty() || objects_->has_turns || !warps_[warp].threads) return false;
  const ThreadOrder& mine = (*warps_[warp].threads)[lane];
  const auto lock = objects_->by_address_and_block.find({mine.last_lock, SyncObjects::kEveryBlock});
  return lock != objects_->by_address_and_block.end() && mine.acquired.size() == 1 &&
         mine.acquired.contains(&lock->second);
}

void HappensBefore::note_write(const Access& access) {
  FenceState& state = warps_[access.place.warp->index].state;
  const Mask lanes = access.place.lanes;
  state.just_fenced &= ~lanes;
  if (!access.ordering.atomic) {
    if (access.allocation->is_shared()) return;
    state.unfenced |= lanes;
    state.unfenced_since_syncwarp |= lanes;
    return;
  }
  if (access.place.instruction->opcode != Opcode::kAtomCas) {
    state.in_lock &= ~lanes;
    return;
  }
  for (const unsigned lane : each(access.changing)) {
    const std::uint64_t expected =
        access.place.frame->get(access.place.instruction->input(1), lane);
    objects_->has_turns |=
        std::exchange(objects_->free_value, expected).value_or(expected) != expected;
    if (auto& threads = warps_[access.place.warp->index].threads)
      (*threads)[lane].last_lock = (*access.addresses)[lane];
  }
  const Level level = level_of(access);
  const auto set = [&](Mask& mask, bool holds) {
    mask = holds ? mask | access.changing : mask & ~access.changing;
  };
  set(state.in_lock, true);
  set(state.lock_fenced_in_block, level >= kAcquiredInBlock);
  set(state.lock_fenced, level == kAcquired);
}

HappensBefore::ThreadOrder& HappensBefore::thread(unsigned warp, unsigned lane) {
  only_barriers_ = false;
  auto& threads = warps_[warp].threads;
  if (!threads) threads = std::make_unique<PerLane<ThreadOrder>>();
  return (*threads)[lane];
}

// A fence covers its own thread's earlier accesses, and all that lies before the last barrier.
// A thread that has written nothing since then is covered too, as its reads have returned.
Snapshot HappensBefore::what_fences_cover(Time now) const {
  if (std::ranges::all_of(warps_, [](const WarpOrder& warp) { return warp.state.unfenced == 0; }))
    return {{{key(serial_), now}}, acquired_};
  Snapshot covered{{{key(serial_), barrier_time_}}, acquired_};
  for (unsigned w = 0; w < warps_.size(); ++w) {
    const WarpOrder& warp = warps_[w];
    if (warp.state.unfenced == 0) covered.times.emplace_back(key(serial_, w), now);
    for (const unsigned lane : each(warp.state.unfenced == 0 ? 0 : kAllLanes)) {
      const Time fenced_at = warp.threads ? (*warp.threads)[lane].fenced_at : 0;
      covered.times.emplace_back(key(serial_, w, lane),
                                 has(warp.state.unfenced, lane) ? fenced_at : now);
    }
  }
  return covered;
}

// Threads commonly fence, meet at a barrier, and leave one of them to raise the flag for all. That
// is no release pattern by the manual, but NVIDIA's own programming guide relies on it.
void HappensBefore::block_barrier() {
  for (WarpOrder& warp : warps_) {
    if (!warp.threads) continue;
    for (ThreadOrder& each_thread : *warp.threads)
      merge(acquired_, std::exchange(each_thread.acquired, {}));
  }
  ++clock_;
  if (std::exchange(fenced_since_barrier_, false))
    block_fence_ = std::make_shared<Snapshot>(what_fences_cover(clock_));
  for (WarpOrder& warp : warps_) warp.state.unfenced = warp.state.in_lock = 0;
  barrier_time_ = clock_;
  only_barriers_ = true;
}

void HappensBefore::lanes_meet(unsigned warp, Mask lanes, bool orders_memory) {
  only_barriers_ = false;
  warps_[warp].met.join(lanes, ++clock_);
  if (orders_memory) warps_[warp].synced.join(lanes, clock_);
  if (orders_memory && lanes == kAllLanes) warps_[warp].state.unfenced_since_syncwarp = 0;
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
  for (const unsigned lane : each(lanes & ~warps_[warp].state.unfenced))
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
  ThreadOrder& mine = thread(warp, lane);
  // Another thread may have seen the flag, and told this one by a barrier.
  for (const auto& [object, versions] : acquired_) {
    if (versions[kAcquired] < versions[kObserved]) merge(mine.acquired, {{object, versions}});
  }
  for (auto& [object, versions] : mine.acquired)
    std::fill_n(versions.begin() + 1, level_of(scope), versions[kObserved]);
  const auto taken = std::make_shared<const Snapshot>(snapshot(warp, lane));
  mine.fences[index(Scope::kBlock)] = taken;
  FenceState& state = warps_[warp].state;
  state.just_fenced |= bit(lane);
  state.lock_fenced_in_block |= bit(lane);
  if (scope == Scope::kBlock) return;
  state.lock_fenced |= bit(lane);
  state.unfenced &= ~bit(lane) & state.unfenced_since_syncwarp;
  mine.fenced_at = clock_;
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
  // A flag in shared memory may be another block's.
  const std::uint32_t home =
      access.allocation->is_shared() ? access.allocation->owner->serial : serial_;
  auto& objects = objects_->by_address_and_block;
  if (access.kind != AccessKind::kStore && !objects.empty()) {
    for (const std::uint32_t block : {home, SyncObjects::kEveryBlock}) {
      const auto object = objects.find({address, block});
      if (object != objects.end()) acquire_from(object->second, warp, lane, level_of(access));
    }
  }
  if (access.kind == AccessKind::kLoad) return;
  const std::uint32_t widest = block_only ? home : SyncObjects::kEveryBlock;
  if (access.ordering.releases) return release_to(objects[{address, widest}], warp, lane);
  if (block_fence_ && !access.allocation->is_shared())
    objects[{address, widest}].release(*block_fence_);
  if (!warps_[warp].threads) return;
  const auto& [narrow, wide] = (*warps_[warp].threads)[lane].fences;
  if (wide) objects[{address, widest}].release(*wide);
  if (narrow != wide && home == serial_) objects[{address, serial_}].release(*narrow);
}

void HappensBefore::release_to(SyncObject& object, unsigned warp, unsigned lane) {
  object.release(snapshot(warp, lane));
}

void HappensBefore::acquire_from(const SyncObject& object, unsigned warp, unsigned lane,
                                 Level level) {
  object.acquire_into(thread(warp, lane).acquired, level);
}

void HappensBefore::take_part(const PhaseEvent& event) {
  SyncObject& object = objects_->by_address_and_block[{event.barrier, event.owner->serial}];
  if (event.kind == PhaseEvent::kEnd) return object.end_phase();
  if (event.kind == PhaseEvent::kTaskEnd)
    return object.release({{{key(end_of(event.task).block), 1}}});
  const unsigned warp = event.place.warp->index;
  for (const unsigned lane : each(event.place.lanes)) {
    if (event.kind == PhaseEvent::kArrive) release_to(object, warp, lane);
    if (event.kind == PhaseEvent::kPass) object.acquire_phase_into(thread(warp, lane).acquired);
    if (event.kind != PhaseEvent::kRelaxedArrive) continue;
    if (const auto& fenced = thread(warp, lane).fences[index(Scope::kDevice)])
      object.release(*fenced);
  }
}

// No memory has so low an address.
SyncObject& HappensBefore::barrier_object(unsigned barrier) {
  return objects_->by_address_and_block[{barrier, serial_}];
}

}  // namespace warpschool::sim
