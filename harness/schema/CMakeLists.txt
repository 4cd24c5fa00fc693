file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(schema STATIC ${sources})
