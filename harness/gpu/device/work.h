// Work that the device has accepted: as the command gave it, and with the objects that it names.
#pragma once

#include <memory>

#include "gpu/vm/launch_run.h"

namespace warpschool::sim {

struct DeviceState;

struct Work {
  work::Any given;
  Call call;
  Function* kernel = nullptr;
  // What it writes or frees, and what it reads. A side in pageable host memory has none.
  Allocation* target = nullptr;
  Allocation* source = nullptr;
  Bytes staged;  // a pageable source's rows as they were at the call, if they had to be kept
  bool has_effect = true;
};

// Refuses what a GPU would. In a graph, memory that is freed stays for the graph's next launch.
Work accept(DeviceState& device, const work::Any& given, bool is_in_graph);

// The parts of that, and what each kind of work does when its turn comes.

// launch.cpp
void accept_kernel(DeviceState& device, const work::Kernel& kernel, Work& work);
std::unique_ptr<LaunchRun> start_kernel(DeviceState& device, const Work& work, Shuffler shuffler);

// transfer_checks.cpp and transfer.cpp
void accept_copy(DeviceState& device, const work::Copy& copy, Work& work);
void accept_fill(DeviceState& device, const work::Fill& fill, Work& work);
void stage_source(DeviceState& device, Work& work);
void perform_copy(DeviceState& device, const Work& work);
void perform_fill(DeviceState& device, const Work& work);

// allocation.cpp
void accept_allocation(DeviceState& device, const work::Allocate& request, Work& work);
void accept_free(DeviceState& device, const work::Free& free, bool is_in_graph, Work& work);
void perform_allocation(DeviceState& device, const Work& work);
void perform_free(DeviceState& device, const Work& work, bool is_in_graph);

inline bool is_on_device(const Allocation* allocation) {
  return allocation != nullptr && !allocation->host_visible();
}

}  // namespace warpschool::sim
