find_package(Threads REQUIRED)
add_library(os STATIC confine.cpp encoding.cpp file_lock.cpp files.cpp interrupt.cpp pattern.cpp
                      process.cpp sandbox.cpp scratch.cpp staged_file.cpp text.cpp)
target_link_libraries(os PUBLIC fmt::fmt Threads::Threads)
