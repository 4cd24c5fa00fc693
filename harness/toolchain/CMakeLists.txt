configure_file(configured.h.in configured.h @ONLY)

add_library(toolchain STATIC architecture.cpp cache.cpp clash.cpp compile.cpp confinement.cpp
            cubin.cpp cxx_library.cpp diagnostics.cpp expansion.cpp file_cache.cpp flags.cpp gpu.cpp
            includes.cpp layout.cpp line_table.cpp link.cpp listing.cpp plan.cpp precompiled.cpp
            preprocessed.cpp private_names.cpp ptxas.cpp registers.cpp steps.cpp toolchain.cpp
            toolkits.cpp trial.cpp unused_declarations.cpp user_files.cpp)
target_include_directories(toolchain PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(toolchain PUBLIC os schema ${CMAKE_DL_LIBS})
# It reads megabytes during a check.
set_source_files_properties(unused_declarations.cpp PROPERTIES COMPILE_OPTIONS -O2
                            SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

add_executable(warpschool_probe probe_main.cpp)
target_link_libraries(warpschool_probe PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(warpschool_probe PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
