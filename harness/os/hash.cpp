// The only user of xxHash. It is compiled in from its header, so no program needs its library.
#include "os/hash.h"

#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

#include <cinttypes>
#include <cstdio>

namespace warpschool {

std::string content_hash(std::string_view bytes) {
  std::string digits(16, '0');
  std::snprintf(digits.data(), digits.size() + 1, "%016" PRIx64,
                XXH64(bytes.data(), bytes.size(), 0));
  return digits;
}

}  // namespace warpschool
