// Finds shared memory that is reached when its block need not be there.
//
// The CUDA C++ Programming Guide, under "Distributed Shared Memory", asks a program to ensure that
// another block has started before its memory is reached, and that it does not exit until that is
// over.
#pragma once

#include "gpu/checks/findings.h"
#include "gpu/checks/happens_before.h"

namespace warpschool::sim {

// For an access to another block's shared memory, by a thread, or by a task that it starts.
void check_visit(Findings& findings, const Place& place, const Block& owner,
                 const HappensBefore& order, bool is_threads_own);
// For a task that reaches shared memory, in any block, and for when it no longer does.
void note_task_in(const Block& owner, const Place& place, TaskId task);
void note_task_gone(const Block& block, TaskId task);
void note_cluster_met(const Block& block);
void check_exit(Findings& findings, const Block& block, const HappensBefore& order);

}  // namespace warpschool::sim
