// The host's atomics, through which its threads may meet: see guest/host_threads.h.
//
// A whole program is compiled with -fno-inline-atomics, so each becomes a call of one of these.
// Their names and arguments are libatomic's. All are sequentially consistent, whatever is asked.
#include <bit>
#include <cstddef>
#include <cstdint>

#include "guest/hooks/hooks.h"

using warpschool::guest::through;

// The compiler keeps these names for its built-ins, so they are given as the assembler's.
#define ATOMIC(Result, name, bytes, parameters, expression)                     \
  Result hooked_##name##bytes parameters __asm__("__atomic_" #name "_" #bytes); \
  Result hooked_##name##bytes parameters {                                      \
    return through(at, [&]() -> Result { return expression; });                 \
  }
#define UPDATE(T, bytes, name, builtin) \
  ATOMIC(T, name, bytes, (volatile T * at, T value), builtin(at, value, __ATOMIC_SEQ_CST))
#define ATOMICS(T, bytes)                                                               \
  ATOMIC(T, load, bytes, (const volatile T* at), __atomic_load_n(at, __ATOMIC_SEQ_CST)) \
  ATOMIC(bool, compare_exchange, bytes, (volatile T * at, void* expected, T value),     \
         __atomic_compare_exchange_n(at, static_cast<T*>(expected), value, false,       \
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))               \
  UPDATE(T, bytes, store, __atomic_exchange_n)                                          \
  UPDATE(T, bytes, exchange, __atomic_exchange_n)                                       \
  UPDATE(T, bytes, fetch_add, __atomic_fetch_add)                                       \
  UPDATE(T, bytes, fetch_sub, __atomic_fetch_sub)                                       \
  UPDATE(T, bytes, fetch_and, __atomic_fetch_and)                                       \
  UPDATE(T, bytes, fetch_or, __atomic_fetch_or)                                         \
  UPDATE(T, bytes, fetch_xor, __atomic_fetch_xor)                                       \
  UPDATE(T, bytes, fetch_nand, __atomic_fetch_nand)

// NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter)
ATOMICS(std::uint8_t, 1)
ATOMICS(std::uint16_t, 2)
ATOMICS(std::uint32_t, 4)
ATOMICS(std::uint64_t, 8)
// NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter)

bool hooked_is_lock_free(std::size_t size,
                         const volatile void* at) __asm__("__atomic_is_lock_free");
bool hooked_is_lock_free(std::size_t size, const volatile void* at) {
  return std::has_single_bit(size) && size <= sizeof(std::uint64_t) &&
         reinterpret_cast<std::uintptr_t>(at) % size == 0;
}
