// Any text is refused, or is decoded and run with every checker on. A guest can send what no nvcc
// would write.
#include "gpu/ptx/syntax.h"
#include "gpu/ptx/unsupported.h"
#include "tests/fuzz/small_device.h"

namespace warpschool::fuzz {

void try_input(std::string_view bytes) try {
  constexpr std::uint64_t kBufferBytes = 4096;
  SmallDevice device({.order = Order::kShuffled,
                      .counts = true,
                      .traces = bytes.size() % 2 == 0,
                      .digests_order = true});
  device.send(command::LoadModule{std::string(bytes)});
  Address function = 0;
  for (const sim::ptx::Function& syntax : sim::ptx::parse_module(bytes).functions) {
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
  }
} catch (const sim::Unsupported& refusal) {
  require(*refusal.what() != '\0', "a refusal has a reason");
}

}  // namespace warpschool::fuzz
