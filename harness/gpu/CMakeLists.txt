# The parts of the simulated card that need no running machine: ptx (text to syntax), ir (typed
# instructions and the passes over them) and device (cards as data).
#
# A learner waits for this to compile, and most of it runs once for each function. So only the
# lexer, which reads every byte of every module, is optimised.

file(GLOB sources CONFIGURE_DEPENDS ptx/*.cpp ir/*.cpp ir/*/*.cpp)
add_library(gpu OBJECT ${sources})
target_compile_options(gpu PUBLIC -ffp-contract=off -fno-math-errno -fno-semantic-interposition
                           PRIVATE -O0)
target_link_libraries(gpu PUBLIC fmt::fmt)
target_precompile_headers(gpu PRIVATE precompiled.h)
compile_in_batches(gpu)
set_source_files_properties(ptx/lexer.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
