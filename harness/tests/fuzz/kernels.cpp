// Any text is refused, or is decoded and run. A guest can send what no nvcc would write.
#include "tests/fuzz/run_module.h"

void warpschool::fuzz::try_input(std::string_view bytes) { run_module(bytes); }
