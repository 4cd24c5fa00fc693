// Tells the parent why the dry run ended early, or may have gone another way than the first run.
#pragma once

#include "dry_run/protocol.h"

namespace warpschool::dry_run {

// The parent's scratch folder. Set before the filter is installed.
inline const char* scratch_folder = nullptr;

// Ends the program at once, with no exit handlers: they would report its allocations as leaks.
[[noreturn]] void stop(Cause cause, const char* detail = "");

void report_changed(const char* path);

}  // namespace warpschool::dry_run
