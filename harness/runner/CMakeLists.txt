# The half that is linked into every lesson's program. It needs no other library of ours, and is
# optimised and has no debug information, as its size is most of what each of those links costs.
add_library(warpschool_runner STATIC child_case.cpp child_device.cpp child_main.cpp)
target_include_directories(warpschool_runner PUBLIC ../include)
target_compile_options(warpschool_runner PRIVATE -g0 -O1)
target_include_directories(warpschool_runner SYSTEM PRIVATE "${WARPSCHOOL_CUDA_INCLUDE}")

# The half that starts such a program and reads what it said.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER sources EXCLUDE REGEX "^child_")
add_library(runner STATIC ${sources})
target_include_directories(runner PUBLIC ../include)
target_link_libraries(runner PUBLIC toolchain PRIVATE course)
add_dependencies(runner warpschool_dry_run warpschool_runner warpschool_server)
