# The simulator, in layers over gpu/: exec (warps), checks (observers), runtime (the CUDA API).
#
# A learner waits for this to compile. So only the code that runs for every instruction or access
# is optimised, and files are compiled in batches.

file(GLOB cold CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" checks/*.cpp)
file(GLOB hot CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" exec/*.cpp exec/ops/*.cpp)
file(GLOB runtime CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" runtime/*.cpp)
set(hot_checks checks/races.cpp checks/happens_before.cpp checks/access_history.cpp
               checks/streams.cpp checks/activity.cpp checks/host_memory.cpp
               checks/counters.cpp checks/memory_model.cpp)
set(cold_exec exec/program.cpp exec/machine.cpp exec/termination.cpp
              exec/ops/builtins.cpp exec/ops/printf.cpp exec/ops/video.cpp)
list(REMOVE_ITEM cold ${hot_checks})
list(REMOVE_ITEM hot ${cold_exec})

function(add_layer name optimisation)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE ${optimisation})
  target_link_libraries(${name} PRIVATE gpu)
endfunction()

add_layer(sim_hot -O2 ${hot} ${hot_checks})
add_layer(sim_cold -O0 ${cold} ${cold_exec})
target_precompile_headers(sim_hot PRIVATE ../gpu/precompiled.h)
target_precompile_headers(sim_cold REUSE_FROM gpu)
compile_in_batches(sim_hot sim_cold)

add_library(sim STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:sim_hot> $<TARGET_OBJECTS:sim_cold>
                                        $<TARGET_OBJECTS:gpu>)
target_link_libraries(sim PUBLIC schema fmt::fmt)

# Before glibc 2.34 the functions of threads are in a library of their own.
find_package(Threads REQUIRED)

# A stand-in for the runtime that has these headers.
function(add_stand_in suffix headers)
  set(layer sim_runtime${suffix})
  set(library warpschool_cudart${suffix})
  add_layer(${layer} -O0 ${runtime})
  target_precompile_headers(${layer} REUSE_FROM gpu)
  compile_in_batches(${layer})
  target_include_directories(${layer} SYSTEM PRIVATE "${headers}")

  # The optimised layer comes first, so that the linker keeps its copies of shared templates.
  add_library(${library} SHARED $<TARGET_OBJECTS:sim_hot> $<TARGET_OBJECTS:sim_cold>
                                $<TARGET_OBJECTS:gpu> $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(${library} PRIVATE schema fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${library} PRIVATE "LINKER:--no-undefined" "LINKER:-Bsymbolic-functions"
                      "SHELL:-Xlinker \"--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map\"")
endfunction()

add_stand_in("" "${WARPSCHOOL_CUDA_INCLUDE}")
if(WARPSCHOOL_OTHER_CUDA_MAJOR)
  add_stand_in(_other "${WARPSCHOOL_OTHER_CUDA_INCLUDE}")
  add_dependencies(warpschool_cudart warpschool_cudart_other)
endif()

# Linked into each simulated program, with the options in warpschool_hooks.flags.
add_library(warpschool_hooks STATIC hooks/accesses.cpp hooks/heap.cpp hooks/relocatable.cpp)
target_compile_options(warpschool_hooks PRIVATE -O2)
set(wrapped memcpy memmove memset memcmp malloc calloc _Znwm _Znam)
list(TRANSFORM wrapped PREPEND "-Wl,--wrap=")
list(JOIN wrapped "\n" wrapped)
file(CONFIGURE OUTPUT "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/warpschool_hooks.flags"
     CONTENT "${wrapped}\n")
