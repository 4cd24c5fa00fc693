// What becomes of each system call in a dry run: it is allowed, pretended or emulated, or it ends
// the run.
#pragma once

#include <cstdint>

namespace warpschool::dry_run {

struct Call {
  long number;
  long arguments[6];
  std::uint64_t* blocked_signals;  // the mask that the thread goes on with after the call
};

// Makes every call raise SIGSYS, but for those that are known to be harmless.
bool install_filter();

// Stands in for a call that the filter trapped. A failure is a negated errno.
long emulate(const Call& call);

}  // namespace warpschool::dry_run
