// The records in which a device tells its parent what it has found and counted.
#pragma once

#include <variant>

#include "schema/codec.h"
#include "schema/counters.h"
#include "schema/finding.h"
#include "schema/measure.h"
#include "schema/provenance.h"
#include "schema/trace.h"
#include "schema/work.h"

namespace warpschool {

// One line's atomics, or its loads of flags: the only places where a kernel that has no race can
// tell in which order its threads ran.
struct OrderDigest {
  Site site;
  evidence::OrderDependent::Action action = evidence::OrderDependent::kUpdates;
  std::uint64_t hash = 0;  // of which thread found which value there
};

namespace record {

struct Found {
  Finding finding;
  Diagram diagram;
};

struct TestEnded {
  Measures measures;
  Measures drivers_measures;  // see command::MarkDriverCalls
  Measures useful_measures;   // the part of some measures that the outputs depend on
  Provenance provenance;
  std::vector<OrderDigest> order_digests;
};

// The optimised code has something that the simulator lacks. The program's own code runs on.
struct CountingStopped {
  std::string feature;
};

// A launch has been left unrun, so nothing that the program does from now on can be judged.
struct OutputsIncomplete {};

struct FromGuest {
  Bytes bytes;
};

}  // namespace record

using Record =
    std::variant<record::Found, TraceRecord, KernelCounters, record::TestEnded,
                 record::CountingStopped, record::FromGuest, record::OutputsIncomplete, Span>;

template <>
inline constexpr std::size_t kSendable<evidence::Any> = evidence::kFromDevice;
template <>
inline constexpr std::size_t kSendable<Diagram> = std::variant_size_v<Diagram> - 1;

}  // namespace warpschool
