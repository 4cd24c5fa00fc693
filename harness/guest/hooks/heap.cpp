// Tells the runtime the size of each heap block that the program itself allocates, so that a copy
// can be held to it. The linker sends the program's allocations here. `free` is replaced for the
// whole process, since a library may be the one to release a block.
#include <algorithm>
#include <cstddef>
#include <new>

#include "guest/hooks/hooks.h"
#include "schema/config.h"

namespace {

void* noted(void* bytes, std::size_t size, const void* return_address) {
  if (size != 0) warpschoolHostAllocated(bytes, size, return_address);
  return bytes;
}

// So that an upload of what the program never set can be told. A larger block may be meant to stay
// mostly untouched, and is left alone.
void* marked_as_unset(void* bytes, std::size_t size) {
  constexpr std::size_t kLargestMarked = std::size_t{64} << 20U;
  if (bytes != nullptr && size <= kLargestMarked)
    std::fill_n(static_cast<std::uint32_t*>(bytes), size / sizeof(std::uint32_t),
                warpschool::kUnsetHostWord);
  return bytes;
}

void* noted_new(void* (*allocate)(std::size_t), std::size_t size, const void* return_address) {
  try {
    return noted(marked_as_unset(allocate(size), size), size, return_address);
  } catch (const std::bad_alloc&) {
    noted(nullptr, size, return_address);
    throw;
  }
}

}  // namespace

extern "C" {

void* __real_malloc(std::size_t size);
void* __real_calloc(std::size_t count, std::size_t size);
void* __real__Znwm(std::size_t size);  // operator new
void* __real__Znam(std::size_t size);  // operator new[]
void __libc_free(void* bytes);
void* __libc_realloc(void* bytes, std::size_t size);

void* __wrap_malloc(std::size_t size) {
  return noted(marked_as_unset(__real_malloc(size), size), size, __builtin_return_address(0));
}

void* __wrap_calloc(std::size_t count, std::size_t size) {
  return noted(__real_calloc(count, size), count * size, __builtin_return_address(0));
}

void* __wrap__Znwm(std::size_t size) {
  return noted_new(__real__Znwm, size, __builtin_return_address(0));
}

void* __wrap__Znam(std::size_t size) {
  return noted_new(__real__Znam, size, __builtin_return_address(0));
}

[[gnu::weak]] void free(void* bytes) noexcept {
  if (bytes != nullptr) warpschoolHostFreed(bytes);
  __libc_free(bytes);
}

[[gnu::weak]] void* realloc(void* bytes, std::size_t size) noexcept {
  if (bytes != nullptr) warpschoolHostFreed(bytes);
  return __libc_realloc(bytes, size);
}

}  // extern "C"
