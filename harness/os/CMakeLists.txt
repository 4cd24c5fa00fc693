add_library(os STATIC confine.cpp cores.cpp encoding.cpp file_lock.cpp files.cpp hash.cpp interrupt.cpp
                      pattern.cpp present_time.cpp process.cpp sandbox.cpp scratch.cpp spelling.cpp
                      staged_file.cpp text.cpp unicode.cpp)
target_link_libraries(os PUBLIC fmt::fmt Threads::Threads PRIVATE pcre2::pcre2 xxhash::xxhash)
# Every check hashes megabytes of objects.
set_source_files_properties(hash.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
