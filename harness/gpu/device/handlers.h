// One function for each command of schema/command.h, listed by the file that defines it. What it
// returns is the command's answer.
#pragma once

#include "gpu/device/state.h"

namespace warpschool::sim {

// lifecycle.cpp
void handle(DeviceState& device, const command::Note& note);
answer::Description handle(DeviceState& device, const command::Open& open);
void handle(DeviceState& device, const command::Refuse& refuse);
void handle(DeviceState& device, const command::ReportUnsupported& report);
void handle(DeviceState& device, const command::SetHeapLimit& limit);
void handle(DeviceState& device, const command::SetStackLimit& limit);
void handle(DeviceState& device, const command::Reset& reset);
void handle(DeviceState& device, const command::HostExits& exits);
void handle(DeviceState& device, const command::MarkDriverCalls& mark);
void handle(DeviceState& device, const command::DeclareOutput& output);
void handle(DeviceState& device, const command::EndTest& end);
void handle(DeviceState& device, const command::Relay& relay);

// registry.cpp
std::uint64_t handle(DeviceState& device, const command::LoadModule& load);
void handle(DeviceState& device, const command::BindKernel& bind);
void handle(DeviceState& device, const command::BindVariable& bind);
answer::Memory handle(DeviceState& device, const command::FindVariable& find);
answer::Memory handle(DeviceState& device, const command::FindName& find);

// textures.cpp
Handle handle(DeviceState& device, const command::CreateTexture& create);
void handle(DeviceState& device, const command::DestroyTexture& destroy);

// launch.cpp
answer::Kernel handle(DeviceState& device, const command::DescribeKernel& describe);
void handle(DeviceState& device, const command::SetKernelAttribute& set);
std::uint64_t handle(DeviceState& device, const command::CountResidentBlocks& count);

// allocation.cpp
answer::Memory handle(DeviceState& device, const command::Allocate& request);
void handle(DeviceState& device, const command::Free& free);
void handle(DeviceState& device, const command::Register& request);
void handle(DeviceState& device, const command::Unregister& request);
answer::Memory handle(DeviceState& device, const command::FindMemory& find);
std::uint64_t handle(DeviceState& device, const command::CountBytesInUse& count);
void handle(DeviceState& device, const command::Lend& lend);

// enqueue.cpp
Address handle(DeviceState& device, const command::Enqueue& enqueue);

// streams.cpp
Handle handle(DeviceState& device, const command::CreateStream& create);
void handle(DeviceState& device, const command::DestroyStream& destroy);
answer::Stream handle(DeviceState& device, const command::DescribeStream& describe);
Handle handle(DeviceState& device, const command::CreateEvent& create);
void handle(DeviceState& device, const command::DestroyEvent& destroy);
void handle(DeviceState& device, const command::Wait& wait);
std::uint64_t handle(DeviceState& device, const command::TimeEvents& events);

// capture.cpp
void handle(DeviceState& device, const command::BeginCapture& begin);
Handle handle(DeviceState& device, const command::EndCapture& end);
void handle(DeviceState& device, const command::ChangeCapturedTail& change);

// graph_editing.cpp
Handle handle(DeviceState& device, const command::CreateGraph& create);
void handle(DeviceState& device, const command::DestroyGraph& destroy);
answer::Graph handle(DeviceState& device, const command::DescribeGraph& describe);
answer::NewNode handle(DeviceState& device, const command::AddNode& add);
void handle(DeviceState& device, const command::ChangeNode& change);
answer::Node handle(DeviceState& device, const command::DescribeNode& describe);
void handle(DeviceState& device, const command::DestroyNode& destroy);
Handle handle(DeviceState& device, const command::FindInClone& find);
void handle(DeviceState& device, const command::ChangeEdge& change);

// graph_launch.cpp
Handle handle(DeviceState& device, const command::Instantiate& instantiate);
answer::Update handle(DeviceState& device, const command::UpdateExecutable& update);
void handle(DeviceState& device, const command::LaunchGraph& launch);
void handle(DeviceState& device, const command::DestroyExecutable& destroy);

// host_access.cpp
answer::Range handle(DeviceState& device, const command::HostAccess& access);
std::uint64_t handle(DeviceState& device, const command::HostReadsPoison& read);
void handle(DeviceState& device, const command::HostFunctionEnded& ended);
void handle(DeviceState& device, const command::HostSleeps& sleep);
void handle(DeviceState& device, const command::HostReadsClock& read);

// host_failures.cpp
void handle(DeviceState& device, const command::HostOutOfMemory& failure);
void handle(DeviceState& device, const command::HostCrashed& crash);
void handle(DeviceState& device, const command::HostTimedOut& timeout);

}  // namespace warpschool::sim
