// The calls that the compiler puts before each host load and store, and libc's bulk accesses,
// which the linker sends here.
#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <cstring>

#include "guest/hooks/hooks.h"
#include "schema/config.h"

namespace {

constexpr std::uint32_t kPoisonWord = warpschool::kPoisonByte * 0x01010101U;

inline void touch(const void* bytes, std::size_t size, bool writes) {
  const std::uint64_t offset = reinterpret_cast<std::uint64_t>(bytes) -
                               warpschoolHostWatch.start.load(std::memory_order_relaxed);
  if (offset < warpschoolHostWatch.size.load(std::memory_order_relaxed))
    warpschoolHostAccess(bytes, size, writes);
}

inline bool may_be_undefined() {
  return warpschoolHostWatch.has_undefined.load(std::memory_order_relaxed);
}

inline bool in_poisoned_word(const void* byte) {
  std::uint32_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(byte) / 4 * 4),
              sizeof word);
  return word == kPoisonWord;
}

// Only a whole scalar is a use. A wider or partly written load is the copy of a struct.
inline void load_scalar(const void* bytes, std::size_t size) {
  touch(bytes, size, false);
  if (may_be_undefined() && in_poisoned_word(bytes) &&
      in_poisoned_word(static_cast<const char*>(bytes) + size - 1)) {
    warpschoolHostReadsPoison(bytes);
  }
}

}  // namespace

extern "C" {

void __asan_load1_noabort(const void* bytes) { load_scalar(bytes, 1); }
void __asan_load2_noabort(const void* bytes) { load_scalar(bytes, 2); }
void __asan_load4_noabort(const void* bytes) { load_scalar(bytes, 4); }
void __asan_load8_noabort(const void* bytes) { load_scalar(bytes, 8); }
void __asan_load16_noabort(const void* bytes) { touch(bytes, 16, false); }
void __asan_loadN_noabort(const void* bytes, std::size_t size) { touch(bytes, size, false); }
void __asan_store1_noabort(const void* bytes) { touch(bytes, 1, true); }
void __asan_store2_noabort(const void* bytes) { touch(bytes, 2, true); }
void __asan_store4_noabort(const void* bytes) { touch(bytes, 4, true); }
void __asan_store8_noabort(const void* bytes) { touch(bytes, 8, true); }
void __asan_store16_noabort(const void* bytes) { touch(bytes, 16, true); }
void __asan_storeN_noabort(const void* bytes, std::size_t size) { touch(bytes, size, true); }

// The compiler also emits these, for a sanitizer that tracks stacks and globals.
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char* /*module*/) {}
void __asan_after_dynamic_init() {}

void* __real_memcpy(void* to, const void* from, std::size_t size);
void* __real_memmove(void* to, const void* from, std::size_t size);
void* __real_memset(void* to, int value, std::size_t size);
int __real_memcmp(const void* a, const void* b, std::size_t size);
std::size_t __real_fread(void* to, std::size_t size, std::size_t count, std::FILE* file);
std::size_t __real_fwrite(const void* from, std::size_t size, std::size_t count, std::FILE* file);
ssize_t __real_write(int descriptor, const void* from, std::size_t size);
void* __real__ZNSo5writeEPKcl(void* stream, const char* from, long size);  // std::ostream::write

std::size_t __wrap_fread(void* to, std::size_t size, std::size_t count, std::FILE* file) {
  touch(to, size * count, true);
  return __real_fread(to, size, count, file);
}

std::size_t __wrap_fwrite(const void* from, std::size_t size, std::size_t count, std::FILE* file) {
  touch(from, size * count, false);
  return __real_fwrite(from, size, count, file);
}

ssize_t __wrap_write(int descriptor, const void* from, std::size_t size) {
  touch(from, size, false);
  return warpschool::guest::through(nullptr, [&] { return __real_write(descriptor, from, size); });
}

void* __wrap__ZNSo5writeEPKcl(void* stream, const char* from, long size) {
  touch(from, size, false);
  return __real__ZNSo5writeEPKcl(stream, from, size);
}

void* __wrap_memcpy(void* to, const void* from, std::size_t size) {
  touch(from, size, false);
  touch(to, size, true);
  return __real_memcpy(to, from, size);
}

void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  touch(from, size, false);
  touch(to, size, true);
  return __real_memmove(to, from, size);
}

void* __wrap_memset(void* to, int value, std::size_t size) {
  touch(to, size, true);
  return __real_memset(to, value, size);
}

// A comparison has used the first byte at which it found a difference.
int __wrap_memcmp(const void* a, const void* b, std::size_t size) {
  touch(a, size, false);
  touch(b, size, false);
  const int order = __real_memcmp(a, b, size);
  if (order == 0 || !may_be_undefined()) return order;
  const auto* left = static_cast<const char*>(a);
  const auto* right = static_cast<const char*>(b);
  for (; *left == *right; ++left) ++right;
  load_scalar(left, 1);
  load_scalar(right, 1);
  return order;
}

}  // extern "C"
