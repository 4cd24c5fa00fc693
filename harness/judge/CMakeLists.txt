file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(judge STATIC ${sources})
target_link_libraries(judge PUBLIC course runner wording)
# A large case has tens of millions of values.
set_source_files_properties(compare.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON
                                                   SKIP_UNITY_BUILD_INCLUSION ON)
