# Builds the harness with a sanitizer, for scripts/test-sanitized.
#
# The simulator and the runner live inside a learner's program, which is built without a
# sanitizer's runtime and has hooks of its own under AddressSanitizer's names. So they get the
# checks that need no runtime: undefined behaviour traps, and the library's containers assert.
# An enumeration's value is let be, as a program may pass the runtime any number for one.

set(WARPSCHOOL_SANITIZER "" CACHE STRING "address (with undefined behaviour) or thread")

# Every program of the harness's own links `os`, and nothing that goes into a learner's does.
if(WARPSCHOOL_SANITIZER STREQUAL "address")
  target_compile_options(os PUBLIC -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(os PUBLIC -fsanitize=address,undefined)
  foreach(target protocol schema warpschool_runner gpu sim_hot sim_cold sim_runtime)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_compile_options(${target} PRIVATE -fsanitize=undefined -fno-sanitize=vptr,enum
                           $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>
                           -fsanitize-undefined-trap-on-error)
  endforeach()
elseif(WARPSCHOOL_SANITIZER STREQUAL "thread")
  target_compile_options(os PUBLIC -g1 -fsanitize=thread)
  target_link_options(os PUBLIC -fsanitize=thread)
elseif(WARPSCHOOL_SANITIZER)
  message(FATAL_ERROR "WARPSCHOOL_SANITIZER is address or thread, not ${WARPSCHOOL_SANITIZER}")
endif()
