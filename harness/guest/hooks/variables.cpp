// Takes the list of static variables that the compiler makes for AddressSanitizer, so that a copy
// can be held to their sizes. Its layout is __asan_global's, in LLVM's asan_interface_internal.h.
#include <cstddef>

#include "guest/hooks/hooks.h"

namespace {

struct Variable {
  const void* start;
  std::size_t size;
  std::size_t size_with_padding;
  const char* name;
  const void* rest[4];
};

}  // namespace

extern "C" {

void __asan_register_globals(const Variable* variables, std::size_t count) {
  warpschoolHostDescribesFrames();
  for (const Variable* each = variables; each != variables + count; ++each) {
    const bool is_literal = each->name[0] == '*';
    if (!is_literal) warpschoolHostVariable(each->start, each->size, each->name);
  }
}

void __asan_unregister_globals(const Variable* /*variables*/, std::size_t /*count*/) {}

}  // extern "C"
