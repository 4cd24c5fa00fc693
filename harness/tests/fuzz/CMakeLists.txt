# One program for each parser. Under `make fuzz` libFuzzer drives it. Otherwise it is a test, which
# replays inputs/NAME/: the seeds, and each input that once found a fault.
option(WARPSCHOOL_FUZZ "Link the fuzz targets with libFuzzer" OFF)
if(WARPSCHOOL_FUZZ)
  add_library(fuzz_driver OBJECT libfuzzer.cpp)
  target_link_options(fuzz_driver INTERFACE -fsanitize=fuzzer)
else()
  add_library(fuzz_driver OBJECT replay.cpp)
  target_link_libraries(fuzz_driver PUBLIC os)
endif()

function(add_fuzz_target name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_driver ${ARGN})
  add_test(NAME fuzz-${name} COMMAND fuzz_${name} "${CMAKE_CURRENT_SOURCE_DIR}/inputs/${name}")
endfunction()

add_fuzz_target(ptx ptx)
add_fuzz_target(fatbin ptx)
add_fuzz_target(kernels device)
add_fuzz_target(instructions device os)
target_compile_definitions(fuzz_instructions PRIVATE
                           WARPSCHOOL_TEST_STATEMENTS="${CMAKE_CURRENT_SOURCE_DIR}/statements.txt")
add_fuzz_target(commands device)
target_compile_definitions(fuzz_commands PRIVATE
                           WARPSCHOOL_TEST_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/../kernels.ptx")
add_fuzz_target(diagnostics toolchain)
add_fuzz_target(cubin toolchain timing)
add_fuzz_target(declarations toolchain)
add_fuzz_target(names submissions)
add_fuzz_target(results report)
add_fuzz_target(recording web)
cmake_path(SET test_course NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../course")
target_compile_definitions(fuzz_names PRIVATE WARPSCHOOL_TEST_COURSE="${test_course}")
