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
  bool keeps_memory = false;  // a free, for the next launch of the graph that allocates it
  // What a graph's copy found at its destination and its source, where those are pageable.
  std::array<std::optional<HostBlock>, 2> host_blocks;
};

// Refuses what a GPU would.
Work accept(DeviceState& device, const work::Any& given, bool is_in_graph);

// The parts of that, and what each kind of work does when its turn comes.

// launch.cpp
void accept_kernel(DeviceState& device, const work::Kernel& kernel, Work& work);
Launch launch_of(const Work& work);
std::unique_ptr<LaunchRun> start_kernel(DeviceState& device, const Work& work,
                                        std::optional<Pace> pace, Shuffler shuffler);

// transfer_checks.cpp and transfer.cpp
void accept_copy(DeviceState& device, const work::Copy& copy, Work& work);
void accept_fill(DeviceState& device, const work::Fill& fill, Work& work);
// For a graph's launch. Reports a pageable side that has gone since its node was made.
bool has_host_memory_gone(DeviceState& device, const Work& work);
void stage_source(DeviceState& device, Work& work);
void perform_copy(DeviceState& device, const Work& work);
void perform_fill(DeviceState& device, const Work& work);

// allocation.cpp
void accept_allocation(DeviceState& device, const work::Allocate& request, bool is_in_graph,
                       Work& work);
void accept_free(DeviceState& device, const work::Free& free, bool is_in_graph, Work& work);
void perform_allocation(DeviceState& device, const Work& work);
void perform_free(DeviceState& device, const Work& work);

// product.cpp
void perform_product(DeviceState& device, const work::Product& product, const Call& call);

inline bool is_on_device(const Allocation* allocation) {
  return allocation != nullptr && !allocation->host_visible();
}

}  // namespace warpschool::sim
