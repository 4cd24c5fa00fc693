// Loads a module on a small device, and runs each of its kernels with every checker on.
#pragma once

#include "gpu/ptx/syntax.h"
#include "gpu/ptx/unsupported.h"
#include "tests/fuzz/small_device.h"

namespace warpschool::fuzz {

inline void run_module(std::string_view text) try {
  constexpr std::uint64_t kBufferBytes = 4096;
  SmallDevice device({.order = Order::kShuffled,
                      .counts = true,
                      .traces = text.size() % 2 == 0,
                      .digests_order = true,
                      .follows_data = true});
  device.send(command::LoadModule{std::string(text)});
  Address function = 0;
  for (const sim::ptx::Function& syntax : sim::ptx::parse_module(text).functions) {
    if (!syntax.is_kernel) continue;
    device.send(command::BindKernel{0, std::string(syntax.name), ++function});
    const DeviceReply described = device.send(command::DescribeKernel{function});
    const DeviceReply allocated =
        device.send(command::Allocate{MemoryKinds::kLinear, kBufferBytes});
    if (allocated.has_halted || described.status != Status::kSuccess) return;
    // Every argument points at the buffer, of which half is defined.
    const Address buffer = std::get<answer::Memory>(allocated.answer).base;
    device.send(command::Enqueue{kDefaultStream, work::Fill{{buffer}, {kBufferBytes / 2}, 1, 4}});
    Bytes arguments(std::get<answer::Kernel>(described.answer).argument_bytes);
    for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = buffer >> (i % 8 * 8);
    device.send(
        command::Enqueue{kDefaultStream, work::Kernel{function, {2}, {64}, 512, false, arguments}});
    device.send(command::Wait{}, {.is_host_stuck = true});
    constexpr Address kOutput = testing::TestHost::kPageable;
    device.send(command::Enqueue{
        kDefaultStream,
        work::Copy{{kOutput, kBufferBytes}, {buffer, kBufferBytes}, {kBufferBytes}}});
    device.send(command::Wait{}, {.is_host_stuck = true});
    // An output that no copy explains makes all that was downloaded count.
    device.send(command::DeclareOutput{kOutput, Bytes(kBufferBytes, 1)});
    device.send(command::EndTest{}, {.is_host_stuck = true});
  }
} catch (const sim::Unsupported& refusal) {
  require(*refusal.what() != '\0', "a refusal has a reason");
}

}  // namespace warpschool::fuzz
