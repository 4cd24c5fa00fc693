// A host for a device in the same process. It has one piece of pageable memory.
#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "gpu/vm/host.h"

namespace warpschool::testing {

class TestHost : public sim::Host {
 public:
  static constexpr Address kPageable = 0x1000'0000;

  // The byte at an address in pageable or mapped memory, or null.
  std::uint8_t* at(Address address) {
    const auto after = memory_.upper_bound(address);
    if (after == memory_.begin()) return nullptr;
    auto& [start, bytes] = *std::prev(after);
    return address - start < bytes.size() ? &bytes[address - start] : nullptr;
  }

  HostMemory describe(Address address) override { return {at(address) != nullptr}; }
  HostRegion region_of(Address /*address*/) override { return HostRegion::kHeap; }
  HostTrace trace() override { return {++traces_}; }
  void print(std::string_view text) override { printed += text; }

  // A real host would crash where these stop.
  void read(Address from, std::span<std::uint8_t> into) override {
    for (std::size_t i = 0; i < into.size() && at(from + i) != nullptr; ++i)
      into[i] = *at(from + i);
  }
  void write(Address to, std::span<const std::uint8_t> from) override {
    for (std::size_t i = 0; i < from.size() && at(to + i) != nullptr; ++i) *at(to + i) = from[i];
  }

  Mapping map(Address wanted, std::uint64_t size) override {
    return {wanted, (memory_[wanted] = Bytes(size)).data()};
  }
  void unmap(const Mapping& mapping, std::uint64_t /*size*/) override {
    memory_.erase(mapping.address);
  }

  std::string printed;

 private:
  std::map<Address, Bytes> memory_ = {{kPageable, Bytes(1U << 17U)}};
  Address traces_ = 0;  // each call is at a place of its own
};

}  // namespace warpschool::testing
