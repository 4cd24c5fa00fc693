// The table of heap blocks allocates too, so it must not be entered again from inside itself.
#include "guest/host_memory.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <map>
#include <mutex>

#include "guest/host_stack.h"

namespace warpschool::guest {
namespace {

std::mutex table_mutex;
std::map<std::uint64_t, HostBlock>* table = nullptr;
std::uint64_t blocks_noted = 0;
[[gnu::tls_model("initial-exec")]] thread_local bool inside_table = false;

class TableLock {
 public:
  TableLock() { inside_table = true; }
  TableLock(const TableLock&) = delete;
  TableLock& operator=(const TableLock&) = delete;
  ~TableLock() { inside_table = false; }

 private:
  std::scoped_lock<std::mutex> lock_{table_mutex};
};

std::optional<HostBlock> host_block_at(Address address) {
  const TableLock lock;
  if (table == nullptr) return std::nullopt;
  const auto after = table->upper_bound(address);
  if (after == table->begin()) return std::nullopt;
  const HostBlock& block = std::prev(after)->second;
  return address - block.base < block.size ? std::optional(block) : std::nullopt;
}

}  // namespace

void note_host_allocation(const HostBlock& block) {
  if (inside_table) return;
  const TableLock lock;
  if (table == nullptr) table = new std::map<std::uint64_t, HostBlock>;
  ((*table)[block.base] = block).serial = ++blocks_noted;
}

void note_host_free(Address base) {
  if (inside_table) return;
  const TableLock lock;
  if (table != nullptr) table->erase(base);
}

HostMemory describe_host_memory(Address address) {
  const auto page = static_cast<std::uint64_t>(getpagesize());
  std::optional<HostBlock> block = host_block_at(address);
  if (!block) block = local_variable_at(address);
  return {block || msync(reinterpret_cast<void*>(address / page * page), page, MS_ASYNC) == 0,
          block};
}

HostRegion host_region_of(Address address) {
  if (const std::optional<HostBlock> block = host_block_at(address)) return block->region;
  if (is_on_own_stack(address)) return HostRegion::kStack;
  Dl_info object{};
  return dladdr(reinterpret_cast<void*>(address), &object) != 0 ? HostRegion::kStatic
                                                                : HostRegion::kOther;
}

HostTrace capture_trace() {
  std::array<void*, kDeepestTrace> frames{};
  HostTrace trace(backtrace(frames.data(), kDeepestTrace));
  for (std::size_t i = 0; i < trace.size(); ++i) trace[i] = address_of(frames[i]);
  return trace;
}

}  // namespace warpschool::guest
