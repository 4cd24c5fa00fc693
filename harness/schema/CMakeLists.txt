add_library(schema STATIC codec.cpp evidence.cpp finding_id.cpp measure.cpp)
target_link_libraries(schema PUBLIC protocol)
