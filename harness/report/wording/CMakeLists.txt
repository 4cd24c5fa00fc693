# Apart from the rest of report/, since the judge also quotes a finding when a lesson is broken.
add_library(wording STATIC agents.cpp build.cpp call_faults.cpp host.cpp host_pitfalls.cpp kernel_memory.cpp
                           kernel_threads.cpp lesson.cpp measures.cpp results.cpp wording.cpp
                           writer.cpp)
target_link_libraries(wording PUBLIC os schema)
