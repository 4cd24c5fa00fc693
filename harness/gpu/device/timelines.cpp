// A timeline is reused once the host has seen its end, so clocks stay as short as the number of
// streams that are busy at once.
#include "gpu/device/timelines.h"

#include <algorithm>

namespace warpschool::sim {

// The guest cannot have heard of a wait that never was.
void Timelines::begin_call(const std::optional<ThreadClocks>& threads) {
  threads_.reset();
  if (!threads) return;
  threads_ = {host_, host_};
  meet(threads_->callers, threads->callers);
  meet(threads_->common, threads->common);
}

void Timelines::host_waited_for(const StreamClock& clock) {
  join(host_, clock);
  if (threads_) join(threads_->callers, clock);
}

void Timelines::create_stream(Handle handle, bool is_blocking, int priority) {
  streams_[handle] = {take_timeline(), {}, is_blocking, priority};
}

void Timelines::destroy_stream(Handle handle) {
  const Stream& stream = streams_.at(handle);
  if (stream.is_blocking) join(destroyed_blocking_, stream.clock);
  give_back(stream.timeline);
  streams_.erase(handle);
}

StreamClock Timelines::next_start(const Stream& stream) {
  StreamClock clock = caller();
  join(clock, stream.clock);
  if (&stream != &legacy()) {
    if (stream.is_blocking) join(clock, legacy().clock);
    return clock;
  }
  join(clock, destroyed_blocking_);
  for (const auto& [handle, other] : streams_) {
    if (other.is_blocking) join(clock, other.clock);
  }
  return clock;
}

StreamClock Timelines::tick(std::size_t timeline, StreamClock clock) {
  clock.resize(issued_.size());
  clock[timeline] = ++issued_[timeline];
  return clock;
}

std::size_t Timelines::take_timeline() {
  // An idle thread may never hear of anything. Reuse can hide a race, and cannot invent one.
  constexpr std::size_t kMostUnheardOf = 64;
  const StreamClock& seen = spare_.size() < kMostUnheardOf ? all_threads() : host_;
  const auto finished = std::ranges::find_if(
      spare_, [&](std::size_t t) { return t < seen.size() && seen[t] == issued_[t]; });
  if (finished != spare_.end()) {
    const std::size_t timeline = *finished;
    spare_.erase(finished);
    return timeline;
  }
  issued_.push_back(0);
  host_.push_back(0);
  return issued_.size() - 1;
}

}  // namespace warpschool::sim
