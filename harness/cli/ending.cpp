// An interrupt first unwinds the stack, so that scratch folders are removed and children ended.
#include "cli/ending.h"

#include <malloc.h>

#include <cstdio>
#include <exception>

#include "os/interrupt.h"
#include "os/unicode.h"

namespace warpschool {

int run_to_the_end(int (*dispatch)(const Strings& words), int count, char** words) {
#ifdef M_MMAP_THRESHOLD
  // glibc raises this as large blocks are freed, and each thread would then keep its megabytes.
  mallopt(M_MMAP_THRESHOLD, 64 * 1024);
#endif
  catch_interrupts();
  int status = kCouldNotJudge;
  try {
    status = dispatch(Strings(words + 1, words + count));
  } catch (const Interrupted&) {
    die_if_interrupted();
  } catch (const std::exception& error) {
    warn_on_standard_error(error.what());
  }
  die_if_interrupted();
  return status;
}

void warn_on_standard_error(const std::string& message) {
  std::fprintf(stderr, "warpschool: %s\n", printable(message).c_str());
}

}  // namespace warpschool
