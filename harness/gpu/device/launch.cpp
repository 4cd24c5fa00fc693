// Which launches are accepted, how one starts, and what a program may ask about a kernel.
#include "gpu/device/handlers.h"
#include "gpu/ptx/unsupported.h"
#include "gpu/timing/rehearsal.h"

namespace warpschool::sim {
namespace {

Function& kernel_for(DeviceState& device, Address function) {
  Function* kernel = device.registry.kernel_at(function);
  if (kernel != nullptr) return *kernel;
  device.refuse(function == 0 ? Status::kInvalidDeviceFunction : Status::kInvalidResourceHandle,
                {CallFault::kNotAKernel});
}

std::uint64_t most_dynamic_shared(Machine& machine, Function& kernel) {
  const std::uint64_t usual = machine.card().shared_per_block;
  return kernel.max_dynamic_shared.value_or(
      usual - std::min(usual, machine.program.static_shared_bytes(kernel)));
}

// Finding them out takes a build of optimised code. The kernels of CUB and Thrust are spared that,
// as those ask about each one that they launch, and size them to fit.
unsigned registers_of(Machine& machine, Function& kernel) {
  if (machine.program.code_of(kernel).source != SourceKind::kAlgorithms)
    machine.program.ask_for_resources();
  return kernel.resources.registers;
}

unsigned blocks_per_multiprocessor(Machine& machine, Function& kernel, std::uint64_t threads,
                                   std::uint64_t dynamic_shared) {
  const std::uint64_t bound = kernel.syntax->max_threads;
  if ((bound != 0 && threads > bound) || dynamic_shared > most_dynamic_shared(machine, kernel))
    return 0;
  return machine.card().resident_blocks(
      threads, machine.program.static_shared_bytes(kernel) + dynamic_shared,
      registers_of(machine, kernel));
}

void require_shape_fits(DeviceState& device, const Launch& launch) {
  const std::optional<evidence::BadShape> bad = device.machine.check_shape(launch);
  if (!bad) return;
  if (bad->fault == evidence::BadShape::kRegisters) {
    device.refuse(Status::kLaunchOutOfResources,
                  {.fault = CallFault::kBadLaunchShape, .shape = *bad}, FindingId::kInvalidLaunch);
  }
  if (bad->fault >= evidence::BadShape::kClusterTooLarge) {
    device.refuse(Status::kInvalidClusterSize, {.fault = CallFault::kBadLaunchShape, .shape = *bad},
                  FindingId::kInvalidLaunch);
  }
  // CUDA 13 has one code for all the rest.
  const bool is_configuration =
      device.runtime_version < 13'000 &&
      device.machine.check_shape({launch.kernel, launch.blocks, launch.threads});
  device.refuse(is_configuration ? Status::kInvalidConfiguration : Status::kInvalidValue,
                {.fault = CallFault::kBadLaunchShape, .shape = *bad}, FindingId::kInvalidLaunch);
}

void require_all_resident(DeviceState& device, const Launch& launch) {
  const std::uint64_t capacity =
      std::uint64_t{device.machine.card().multiprocessors} *
      blocks_per_multiprocessor(device.machine, *launch.kernel, launch.threads.count(),
                                launch.dynamic_shared);
  if (launch.blocks.count() <= capacity) return;
  device.refuse(Status::kCooperativeLaunchTooLarge,
                {CallFault::kCooperativeGridTooLarge, launch.blocks.count(), capacity},
                FindingId::kInvalidLaunch);
}

void count_optimised_build(DeviceState& device, const Launch& launch, Shuffler shuffler) try {
  rehearse(device.machine, device.profiler, launch, shuffler);
} catch (const Unsupported& lack) {
  device.counts_optimised_build = false;
  device.machine.stopped_at = 0;
  device.sink(record::CountingStopped{lack.what()});
}

}  // namespace

void accept_kernel(DeviceState& device, const work::Kernel& kernel, Work& work) {
  work.kernel = &kernel_for(device, kernel.function);
  if (kernel.cluster && !work.kernel->module->syntax.is_for_hopper)
    throw Unsupported("clusters in code that is not built for sm_90");
  Launch shape{work.kernel, kernel.blocks, kernel.threads, kernel.dynamic_shared};
  shape.cluster = kernel.cluster ? kernel.cluster : cluster_of(*work.kernel);
  // ptxas keeps to a kernel's launch bounds, and never gives a thread more registers than this.
  constexpr unsigned kMostRegisters = 255;
  Machine& machine = device.machine;
  const bool may_lack_registers =
      work.kernel->syntax->max_threads == 0 &&
      kernel.threads.count() > std::uint64_t{machine.card().warps_with(kMostRegisters)} * kWarpSize;
  if (may_lack_registers || machine.program.facts_of(*work.kernel).recurses)
    registers_of(machine, *work.kernel);
  require_shape_fits(device, shape);
  if (kernel.is_cooperative) require_all_resident(device, shape);
  device.require(kernel.arguments.size() == parameter_layout(*work.kernel->syntax).size,
                 CallFault::kNoArguments);
}

Launch launch_of(const Work& work) {
  const auto& kernel = std::get<work::Kernel>(work.given);
  Launch launch{work.kernel,      kernel.blocks,         kernel.threads, kernel.dynamic_shared,
                kernel.arguments, kernel.is_cooperative, work.call};
  launch.cluster = kernel.cluster ? kernel.cluster : cluster_of(*work.kernel);
  return launch;
}

std::unique_ptr<LaunchRun> start_kernel(DeviceState& device, const Work& work,
                                        std::optional<Pace> pace, Shuffler shuffler) {
  Launch launch = launch_of(work);
  launch.pace = pace;
  device.host_view.last_launch = work.call;
  if (device.counts_optimised_build) count_optimised_build(device, launch, shuffler);
  return std::make_unique<LaunchRun>(device.machine, std::move(launch), shuffler);
}

answer::Kernel handle(DeviceState& device, const command::DescribeKernel& describe) {
  Machine& machine = device.machine;
  Function& kernel = kernel_for(device, describe.function);
  const ptx::Function& syntax = *kernel.syntax;
  const ParameterLayout layout = parameter_layout(syntax);
  answer::Kernel found{.argument_bytes = layout.size,
                       .static_shared = machine.program.static_shared_bytes(kernel),
                       .max_dynamic_shared = most_dynamic_shared(machine, kernel),
                       .local_bytes = machine.program.code_of(kernel).local_size,
                       .max_threads = syntax.max_threads != 0 ? syntax.max_threads
                                                              : machine.card().threads_per_block,
                       .carve_out = kernel.preferred_carveout};
  found.cluster = cluster_of(kernel).value_or(Dim{});
  if (kernel.allows_large_clusters) found.largest_cluster = kLargestCluster;
  if (describe.wants_registers) found.registers = registers_of(machine, kernel);
  found.max_threads = std::min<std::uint64_t>(
      {found.max_threads, machine.card().threads_per_block,
       std::uint64_t{machine.card().warps_with(found.registers)} * kWarpSize});
  for (std::size_t i = 0; i < layout.offsets.size(); ++i)
    found.parameters.push_back({layout.offsets[i], syntax.parameters[i].size()});
  return found;
}

void handle(DeviceState& device, const command::SetKernelAttribute& set) {
  Function& kernel = kernel_for(device, set.function);
  if (set.attribute == command::SetKernelAttribute::kLargeClusters) {
    kernel.allows_large_clusters = set.value != 0;
    return;
  }
  if (set.attribute == command::SetKernelAttribute::kCarveOut) {
    device.require(set.value >= -1 && set.value <= 100, CallFault::kBadCarveOut);
    kernel.preferred_carveout = set.value;
    return;
  }
  const std::uint64_t most = device.machine.card().shared_per_block_opt_in;
  if (set.value < 0 || set.value + device.machine.program.static_shared_bytes(kernel) > most)
    device.refuse(Status::kInvalidValue, {.fault = CallFault::kTooMuchShared, .bound = most});
  kernel.max_dynamic_shared = set.value;
}

std::uint64_t handle(DeviceState& device, const command::CountResidentBlocks& count) {
  return blocks_per_multiprocessor(device.machine, kernel_for(device, count.function),
                                   count.threads, count.dynamic_shared);
}

}  // namespace warpschool::sim
