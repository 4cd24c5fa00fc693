add_library(protocol STATIC counters.cpp facts.cpp records.cpp source_kind.cpp)
# Linked into every lesson's program, where unoptimised templates would slow the link.
target_compile_options(protocol PRIVATE -O1)
