// A timeline is reused once the host has seen its end, so clocks stay as short as the number of
// streams that are busy at once.
#include "gpu/device/timelines.h"

#include <algorithm>

namespace warpschool::sim {

void join(StreamClock& into, const StreamClock& other) {
  if (into.size() < other.size()) into.resize(other.size());
  for (std::size_t i = 0; i < other.size(); ++i) into[i] = std::max(into[i], other[i]);
}

bool is_within(const StreamClock& clock, const StreamClock& other) {
  for (std::size_t i = 0; i < clock.size(); ++i) {
    if (clock[i] > (i < other.size() ? other[i] : 0)) return false;
  }
  return true;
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
  StreamClock clock = host_;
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
  const auto finished =
      std::ranges::find_if(spare_, [&](std::size_t t) { return host_[t] == issued_[t]; });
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
