// Vector clocks over streams (Fidge 1988, Mattern 1989), which the device and the guest both keep.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace warpschool {

// For each of the device's timelines, how many of its operations are known to have finished.
using StreamClock = std::vector<std::uint64_t>;

// Adds what `other` counts.
inline void join(StreamClock& into, const StreamClock& other) {
  if (into.size() < other.size()) into.resize(other.size());
  for (std::size_t i = 0; i < other.size(); ++i) into[i] = std::max(into[i], other[i]);
}

// Keeps only what `other` counts too.
inline void meet(StreamClock& into, const StreamClock& other) {
  for (std::size_t i = 0; i < into.size(); ++i)
    into[i] = std::min(into[i], i < other.size() ? other[i] : 0);
}

// Whether all that `clock` counts is counted by `other` too.
inline bool is_within(const StreamClock& clock, const StreamClock& other) {
  for (std::size_t i = 0; i < clock.size(); ++i) {
    if (clock[i] > (i < other.size() ? other[i] : 0)) return false;
  }
  return true;
}

// In a program with several host threads, a wait orders only those that have heard of it.
struct ThreadClocks {
  StreamClock callers;  // what the calling thread has waited for, or heard of
  StreamClock common;   // what every thread has
};

}  // namespace warpschool
