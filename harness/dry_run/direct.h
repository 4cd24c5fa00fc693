// System calls that the library makes for itself, and that its filter lets through.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <type_traits>

namespace warpschool::dry_run {

// Marks such a call, as its sixth argument. It cannot linger in that register and let a call of the
// program's through, since the return from the signal handler restores every register.
inline constexpr std::uint32_t kPassword = 0xd7a1'5c3b;

template <class Value>
long as_word(Value value) {
  if constexpr (std::is_pointer_v<Value>) return reinterpret_cast<long>(value);
  if constexpr (!std::is_pointer_v<Value>) return static_cast<long>(value);
}

// Only for use inside the signal handler. A failure is a negated errno, as the kernel returns it.
template <class... Argument>
long direct(long call, Argument... arguments) {
  const long words[5] = {as_word(arguments)...};
  const long result =
      syscall(call, words[0], words[1], words[2], words[3], words[4], long{kPassword});
  return result == -1 ? -errno : result;
}

}  // namespace warpschool::dry_run
