# Preloaded into a program, so it links nothing of ours. `initfirst` starts it before the program's
# other libraries, and `now` keeps the dynamic linker out of its signal handler.
add_library(warpschool_dry_run MODULE calls.cpp files.cpp overlay.cpp report.cpp start.cpp)
target_compile_options(warpschool_dry_run PRIVATE -g0 -O1 -fno-exceptions -fvisibility=hidden)
target_link_options(warpschool_dry_run PRIVATE LINKER:-z,initfirst LINKER:-z,now)
