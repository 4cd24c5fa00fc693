add_library(judge STATIC arch_on_host.cpp case_findings.cpp compare.cpp credit.cpp examiner.cpp lesson_build.cpp
                         libraries.cpp parallelism.cpp provenance.cpp
                         live_rules.cpp old_card.cpp other_orders.cpp patterns.cpp program.cpp rules.cpp
                         source_checks.cpp speed.cpp verdict.cpp verify.cpp)
target_link_libraries(judge PUBLIC course runner wording)
# A large case has tens of millions of values.
set_source_files_properties(compare.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON
                                                   SKIP_UNITY_BUILD_INCLUSION ON)
