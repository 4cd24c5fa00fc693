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

void merge(Knowledge& into, const Knowledge& from) {
  for (const auto& [channel, version] : from) into[channel] = std::max(into[channel], version);
}

std::size_t index(Scope scope) { return scope == Scope::kBlock ? 0 : 1; }

}  // namespace

void Channel::append(Log& log, std::uint32_t value) const {
  if (log.empty() || log.back().second < value) log.emplace_back(version_, value);
}

std::uint32_t Channel::value_at(const Log& log, std::uint32_t version) {
  const auto after = std::ranges::upper_bound(log, version, {}, &Log::value_type::first);
  return after == log.begin() ? 0 : std::prev(after)->second;
}

void Channel::release(const Snapshot& snapshot) {
  ++version_;
  for (const auto& [who, time] : snapshot.times) append(times_[who], time);
  for (const auto& [channel, version] : snapshot.known) {
    if (channel != this) append(inherited_[channel], version);
  }
}

void Channel::acquire_into(Knowledge& known) const { known[this] = version_; }

bool Channel::covers(const Knowledge& known, const Stamp& stamp) {
  if (known.empty()) return false;
  Knowledge visited;
  std::vector<std::pair<const Channel*, std::uint32_t>> open(known.begin(), known.end());
  for (std::size_t i = 0; i < open.size(); ++i) {
    const auto [channel, version] = open[i];
    if (visited[channel] >= version) continue;
    visited[channel] = version;
    for (const std::uint64_t who : {key(stamp.block), key(stamp.block, stamp.warp),
                                    key(stamp.block, stamp.warp, stamp.lane)}) {
      const auto log = channel->times_.find(who);
      if (log != channel->times_.end() && stamp.time < value_at(log->second, version)) return true;
    }
    for (const auto& [other, log] : channel->inherited_)
      open.emplace_back(other, value_at(log, version));
  }
  return false;
}

Time BlockOrder::LaneTable::between(unsigned lane, unsigned other) const {
  return pairs ? std::max(all, (*pairs)[lane][other]) : all;
}

void BlockOrder::LaneTable::join(Mask lanes, Time now) {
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

void BlockOrder::start(const Block& block, Channels& channels) {
  channels_ = &channels;
  serial_ = block.serial;
  warps_.resize(block.warps.size());
  const auto launched = channels.by_child.find(block.grid->launch->child_number);
  if (launched != channels.by_child.end()) launched->second.acquire_into(known_);
}

bool BlockOrder::precedes(const Stamp& earlier, bool was_read, unsigned warp, unsigned lane) const {
  const WarpOrder& mine = warps_[warp];
  if (earlier.block == serial_) {
    if (earlier.time < barrier_time_) return true;
    if (earlier.warp == warp &&
        (earlier.lane == lane ||
         earlier.time < (was_read ? mine.met : mine.synced).between(lane, earlier.lane))) {
      return true;
    }
  }
  return (mine.threads && Channel::covers((*mine.threads)[lane].known, earlier)) ||
         Channel::covers(known_, earlier);
}

BlockOrder::ThreadOrder& BlockOrder::thread(unsigned warp, unsigned lane) {
  only_barriers_ = false;
  auto& threads = warps_[warp].threads;
  if (!threads) threads = std::make_unique<PerLane<ThreadOrder>>();
  return (*threads)[lane];
}

// Threads commonly fence, meet at a barrier, and leave one of them to raise the flag for all.
void BlockOrder::block_barrier() {
  barrier_time_ = ++clock_;
  only_barriers_ = true;
  for (WarpOrder& warp : warps_) {
    if (!warp.threads) continue;
    for (ThreadOrder& each_thread : *warp.threads)
      merge(known_, std::exchange(each_thread.known, {}));
  }
  if (std::exchange(fenced_since_barrier_, false)) {
    block_fence_ = std::make_shared<Snapshot>(Snapshot{{{key(serial_), barrier_time_}}, known_});
  }
}

void BlockOrder::lanes_meet(unsigned warp, Mask lanes, bool orders_memory) {
  only_barriers_ = false;
  warps_[warp].met.join(lanes, ++clock_);
  if (orders_memory) warps_[warp].synced.join(lanes, clock_);
  if (warps_[warp].threads) share_among(warp, lanes);
}

// One lane often waits on a flag for its whole warp, and then tells the others by any collective.
void BlockOrder::share_among(unsigned warp, Mask lanes) {
  Knowledge known;
  bool fenced = false;
  for (const unsigned lane : each(lanes)) {
    merge(known, thread(warp, lane).known);
    fenced |= std::exchange(thread(warp, lane).fenced_since_meeting, false);
  }
  for (const unsigned lane : each(lanes)) thread(warp, lane).known = known;
  if (!fenced) return;
  const auto shared = std::make_shared<Snapshot>(snapshot(warp, first_lane(lanes)));
  for (const unsigned lane : each(lanes))
    shared->times.emplace_back(key(serial_, warp, lane), clock_);
  for (const unsigned lane : each(lanes)) thread(warp, lane).fences = {shared, shared};
}

Snapshot BlockOrder::snapshot(unsigned warp, unsigned lane) {
  const LaneTable& synced = warps_[warp].synced;
  Snapshot taken{{{key(serial_, warp, lane), ++clock_},
                  {key(serial_), barrier_time_},
                  {key(serial_, warp), synced.all}},
                 known_};
  for (const unsigned other : each(synced.pairs ? kAllLanes : 0)) {
    if (synced.between(lane, other) > synced.all)
      taken.times.emplace_back(key(serial_, warp, other), synced.between(lane, other));
  }
  merge(taken.known, thread(warp, lane).known);
  return taken;
}

void BlockOrder::fence(unsigned warp, unsigned lane, Scope scope) {
  const auto taken = std::make_shared<const Snapshot>(snapshot(warp, lane));
  ThreadOrder& mine = thread(warp, lane);
  mine.fences[index(Scope::kBlock)] = taken;
  if (scope == Scope::kBlock) return;
  mine.fences[index(Scope::kDevice)] = taken;
  mine.fenced_since_meeting = fenced_since_barrier_ = true;
}

void BlockOrder::synchronise(const Access& access, unsigned lane, bool releases) {
  const unsigned warp = access.place.warp->index;
  const std::uint64_t address = (*access.addresses)[lane];
  const bool block_only = access.allocation->is_shared() || access.ordering.scope == Scope::kBlock;
  auto& channels = channels_->by_address_and_block;
  if (access.kind != AccessKind::kStore && !channels.empty()) {
    for (const std::uint32_t block : {serial_, Channels::kEveryBlock}) {
      const auto channel = channels.find({address, block});
      if (channel != channels.end()) acquire_from(channel->second, warp, lane);
    }
  }
  if (access.kind == AccessKind::kLoad) return;
  const std::uint32_t widest = block_only ? serial_ : Channels::kEveryBlock;
  if (releases) return release_to(channels[{address, widest}], warp, lane);
  if (block_fence_ && !access.allocation->is_shared())
    channels[{address, widest}].release(*block_fence_);
  if (!warps_[warp].threads) return;
  const auto& [narrow, wide] = (*warps_[warp].threads)[lane].fences;
  if (wide) channels[{address, widest}].release(*wide);
  if (narrow != wide) channels[{address, serial_}].release(*narrow);
}

void BlockOrder::release_to(Channel& channel, unsigned warp, unsigned lane) {
  channel.release(snapshot(warp, lane));
}

void BlockOrder::acquire_from(const Channel& channel, unsigned warp, unsigned lane) {
  channel.acquire_into(thread(warp, lane).known);
}

// No memory has so low an address.
Channel& BlockOrder::barrier_channel(unsigned barrier) {
  return channels_->by_address_and_block[{barrier, serial_}];
}

}  // namespace warpschool::sim
