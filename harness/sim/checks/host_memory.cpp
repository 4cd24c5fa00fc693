// The table of heap blocks allocates too, so it must not be entered again from inside itself.
#include "sim/checks/host_memory.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>

namespace warpschool::sim {
namespace {

std::mutex table_mutex;
std::map<std::uint64_t, HostBlock>* table = nullptr;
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

bool is_on_own_stack(std::uint64_t address) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
  void* low = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return address - reinterpret_cast<std::uint64_t>(low) < size;
}

}  // namespace

void note_host_allocation(const HostBlock& block) {
  if (inside_table) return;
  const TableLock lock;
  if (table == nullptr) table = new std::map<std::uint64_t, HostBlock>;
  (*table)[block.base] = block;
}

void note_host_free(std::uint64_t base) {
  if (inside_table) return;
  const TableLock lock;
  if (table != nullptr) table->erase(base);
}

std::optional<HostBlock> host_block_at(std::uint64_t address) {
  const TableLock lock;
  if (table == nullptr) return std::nullopt;
  const auto after = table->upper_bound(address);
  if (after == table->begin()) return std::nullopt;
  const HostBlock& block = std::prev(after)->second;
  return address - block.base < block.size ? std::optional(block) : std::nullopt;
}

bool is_host_memory(std::uint64_t address) {
  const auto page = static_cast<std::uint64_t>(getpagesize());
  return msync(reinterpret_cast<void*>(address / page * page), page, MS_ASYNC) == 0;
}

HostRegion host_region_of(std::uint64_t address) {
  if (host_block_at(address)) return HostRegion::kHeap;
  if (is_on_own_stack(address)) return HostRegion::kStack;
  Dl_info object{};
  return dladdr(reinterpret_cast<void*>(address), &object) != 0 ? HostRegion::kStatic
                                                                : HostRegion::kOther;
}

}  // namespace warpschool::sim
