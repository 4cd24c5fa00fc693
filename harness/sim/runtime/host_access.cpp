// Undefined bytes may be copied to the host, as the unused end of a buffer often is. They keep
// their poison there, and become a mistake only when the host reads one as a value.
#include "sim/runtime/host_access.h"

#include "sim/checks/host_memory.h"
#include "sim/hooks/hooks.h"
#include "sim/runtime/process.h"

namespace warpschool::sim {
namespace {

// Two words in a row, so that a result's struct may have padding.
constexpr std::uint64_t kUnwrittenRun = 8;

void report_undefined(Runtime& rt, const UndefinedDownload& download, std::uint64_t offset,
                      const Call& use) {
  // After another error, missing results are its consequence.
  if (rt.findings.has_error()) return;
  // An output of the lesson's that no kernel wrote is better told as a wrong result, with its
  // pattern.
  const Allocation& source = *download.source;
  if (download.read_at == 0 && source.given_by_lesson) return;
  FindingBuilder builder = rt.findings.start(FindingId::kUninitialisedRead);
  builder.at(download.call.trace.empty() ? use : download.call,
             download.call.trace.empty() ? "use" : "copy");
  evidence::UndefinedOnHost found{.offset = download.source_offset + offset};
  if (download.read_at != 0) found.copied_at = builder.at(download.read_at, "read");
  builder.at(use, "use");
  found.memory = builder.about(source);
  builder.at(rt.last_launch, "launch");
  rt.findings.add(builder, found);
}

// Returns whether the poison at `address` is the simulator's, and not data that looks like it.
bool check_poison(Runtime& rt, std::uint64_t address, bool is_result) {
  const auto use = [&] { return is_result ? Call{} : Call{"", capture_trace()}; };
  if (Allocation* own = rt.machine.memory.find(address)) {
    const Taint taint = own->definedness.read(address - own->base, 1);
    if (taint.bytes == 0) return false;
    report_undefined(rt, {own->size, own, 0, {}, rt.machine.origins[taint.origin].read_at},
                     address - own->base, use());
    return true;
  }
  const auto after = rt.undefined_downloads.upper_bound(address);
  if (after == rt.undefined_downloads.begin()) return false;
  const auto& [start, download] = *std::prev(after);
  if (address - start >= download.size) return false;
  report_undefined(rt, download, address - start, use());
  return true;
}

}  // namespace

void update_host_watch(Runtime& rt) {
  const auto [start, end] = rt.machine.memory.host_visible_span();
  const bool checking = rt.machine.settings.follow_undefined;
  warpschoolHostWatch.start = start;
  warpschoolHostWatch.size = checking && !rt.timelines.is_idle() ? end - start : 0;
  warpschoolHostWatch.has_undefined =
      checking && !rt.findings.has_error() && (start != end || !rt.undefined_downloads.empty());
}

void check_result_bytes(Runtime& rt, std::uint64_t address, std::uint64_t size) {
  const std::scoped_lock lock(rt.mutex);
  for (std::uint64_t at = (address + 3) / 4 * 4; at + kUnwrittenRun <= address + size; at += 4) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(at);
    if (in_poisoned_word(bytes) && in_poisoned_word(bytes + 4) && check_poison(rt, at, true))
      return;
  }
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

HostWatch warpschoolHostWatch;

void warpschoolHostAccess(const void* bytes, std::uint64_t size, bool writes) {
  Runtime& rt = runtime();
  const std::scoped_lock lock(rt.mutex);
  const Allocation* allocation = rt.machine.memory.find(address_of(bytes));
  if (allocation == nullptr || !allocation->host_visible()) return;
  const std::uint64_t offset = address_of(bytes) - allocation->base;
  rt.machine.tell(&Observer::on_transfer,
                  Transfer{allocation, offset, std::min(size, allocation->size - offset), writes});
}

void warpschoolHostReadsPoison(const void* bytes) {
  Runtime& rt = runtime();
  const std::scoped_lock lock(rt.mutex);
  if (check_poison(rt, address_of(bytes), false)) update_host_watch(rt);
}

void warpschoolHostAllocated(const void* bytes, std::uint64_t size, const void* return_address) {
  if (bytes == nullptr) return report_huge_allocation(size);
  note_host_allocation({address_of(bytes), size, address_of(return_address)});
}

void warpschoolHostFreed(const void* bytes) { note_host_free(address_of(bytes)); }

void warpschoolHostBuffer(const void* bytes, std::uint64_t size) {
  if (size == 0) return note_host_free(address_of(bytes));
  note_host_allocation({address_of(bytes), size});
}
