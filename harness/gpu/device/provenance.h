// Traces a test's outputs back through the device, when the test ends.
#pragma once

#include <vector>

#include "gpu/timing/slice.h"

namespace warpschool::sim {

class OutputTracer {
 public:
  explicit OutputTracer(DataFlow& flow) : flow_(flow) {}

  // These bytes of the host's are the test's next output.
  void declare(Address address, std::span<const std::uint8_t> bytes);

  // Both are empty if the graph has reached its limit. Following then starts afresh.
  std::pair<Provenance, Slice> take();

 private:
  [[nodiscard]] std::vector<ValueId> values_in_use(Provenance& provenance) const;
  [[nodiscard]] std::vector<WordOrigin> origins_of(const Recognised& output,
                                                   const Slice& slice) const;

  DataFlow& flow_;
  std::vector<Recognised> outputs_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace warpschool::sim
