// The trace that a page is drawn from: a sample of the run's accesses, and its streams' work.
//
// The observer exists only if the parent asks for a trace. Without it, these functions do nothing.
#pragma once

#include <cstdint>

#include "gpu/checks/checkers.h"

namespace warpschool::sim {

// It must be added after the checkers, so that it knows which accesses they objected to.
Checker make_tracer(Machine& machine, Findings& findings, Sink sink);

// Says where in a kernel a finding arose, and keeps that block in the sample.
void trace_finding(FindingBuilder& builder, const Place& place);

// The earlier side of a race between threads, of which `access` is the later.
struct Rival {
  std::uint32_t block_serial = 0;
  unsigned thread = 0;
  SiteId site = 0;
  bool writes = false;
};
void trace_race(FindingBuilder& builder, const Access& access, unsigned lane, const Rival& rival);

// The earlier side of a race with a stream's work, of which what is running now is the later.
void trace_stream_race(FindingBuilder& builder, const Operation& earlier);

}  // namespace warpschool::sim
