// Checkers watch the machine and record its program's mistakes. Each is one observer in one file.
//
// They never change the machine or print, so adding one cannot alter a result. To add one, declare
// its maker here and list it below.
#pragma once

#include <array>
#include <memory>

#include "gpu/checks/findings.h"

namespace warpschool::sim {

using Checker = std::unique_ptr<Observer>;

Checker make_address_checker(Findings& findings);
Checker make_abort_checker(Findings& findings);
Checker make_progress_checker(Findings& findings);
Checker make_barrier_checker(Findings& findings);
Checker make_mask_checker(Findings& findings);
Checker make_alias_checker(Findings& findings);
Checker make_uninitialised_checker(Findings& findings);
Checker make_race_checker(Findings& findings);
Checker make_arithmetic_checker(Findings& findings);
Checker make_read_only_checker(Findings& findings);
Checker make_random_state_checker(Findings& findings);
Checker make_texture_checker(Findings& findings);

// These explain why a kernel could not go on, so they watch every run.
inline constexpr std::array kEssentialCheckers = {make_address_checker, make_abort_checker,
                                                  make_progress_checker};

inline constexpr std::array kOptionalCheckers = {
    make_barrier_checker,       make_mask_checker,         make_alias_checker,
    make_uninitialised_checker, make_race_checker,         make_arithmetic_checker,
    make_read_only_checker,     make_random_state_checker, make_texture_checker};

// A checker that only needs somewhere to record.
class Recorder : public Observer {
 public:
  explicit Recorder(Findings& findings) : findings_(findings) {}

 protected:
  Findings& findings_;
};

}  // namespace warpschool::sim
