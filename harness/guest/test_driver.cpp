// Results are scanned for poison here, so that the device is asked only about likely bytes.
#include "guest/test_driver.h"

#include <cstring>

#include "guest/api/api.h"
#include "guest/hooks/hooks.h"
#include "schema/config.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

constexpr std::uint64_t kWordBytes = 4;
// Two words in a row, so that a result's struct may have padding.
constexpr std::uint64_t kShortestUnwrittenRun = 2 * kWordBytes;

bool is_poisoned_word(Address address) {
  std::uint32_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(address), sizeof word);
  return word == kPoisonByte * 0x01010101U;
}

}  // namespace

void warpschoolResultBytes(const void* bytes, std::uint64_t size) {
  const Address end = address_of(bytes) + size;
  Address at = (address_of(bytes) + kWordBytes - 1) / kWordBytes * kWordBytes;
  for (; warpschoolHostWatch.has_undefined && at < end; at += kWordBytes) {
    const Address start = at;
    while (at + kWordBytes <= end && is_poisoned_word(at)) at += kWordBytes;
    if (at - start >= kShortestUnwrittenRun &&
        Caller().ask<std::uint64_t>(command::HostReadsPoison{start, at - start, true}) != 0)
      return;
  }
}

void warpschoolHostBuffer(const void* bytes, std::uint64_t size) {
  if (size == 0) return note_host_free(address_of(bytes));
  note_host_allocation({address_of(bytes), size});
}

void warpschoolMarkDriverCalls(bool are_drivers) {
  Caller().post(command::MarkDriverCalls{are_drivers});
}

void warpschoolLend(const void* pointer, const char* name) {
  Caller().post(command::Lend{address_of(pointer), name});
}

void warpschoolDeclareOutput(const void* bytes, std::uint64_t size) {
  const auto* start = static_cast<const std::uint8_t*>(bytes);
  Caller().send(command::DeclareOutput{address_of(bytes), {start, start + size}});
}

void warpschoolEndTest() { Caller().send(command::EndTest{}); }

void warpschoolRelay(const void* bytes, std::uint64_t size) {
  const auto* start = static_cast<const std::uint8_t*>(bytes);
  Caller().send(command::Relay{{start, start + size}});
}
