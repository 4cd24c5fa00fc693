file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(schema STATIC ${sources})
target_compile_options(schema PRIVATE -O1)
