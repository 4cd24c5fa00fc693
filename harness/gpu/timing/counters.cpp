// The figures mean most for optimised PTX.
#include "gpu/timing/counters.h"

#include <algorithm>

#include "gpu/timing/memory_model.h"

namespace warpschool::sim {
namespace {

// "scale<4>" for "void demo::scale<4>(float*)".
std::string name_with_template_arguments(std::string_view symbol) {
  std::string name = plain_name(symbol);
  const std::string whole = demangle(symbol);
  const std::size_t start = whole.find(name + "<");
  if (start == std::string::npos) return name;
  std::size_t end = start + name.size();
  for (int depth = 0; end < whole.size();) {
    const char c = whole[end++];
    if (c == '<') ++depth;
    if (c == '>' && --depth == 0) break;
  }
  return whole.substr(start, end - start);
}

}  // namespace

Profiler::Kernel& Profiler::kernel_of(const Function& function) {
  if (running_ < kernels_.size() && kernels_[running_].function == &function)
    return kernels_[running_];
  running_ = std::ranges::find(kernels_, &function, &Kernel::function) - kernels_.begin();
  if (running_ == kernels_.size()) {
    const std::string_view symbol = function.syntax->name;
    kernels_.push_back({&function, {std::string(symbol), name_with_template_arguments(symbol)}});
  }
  return kernels_[running_];
}

LoadSchedule Profiler::schedule_at(const Place& place) {
  const Code& code = *place.frame->code;
  std::vector<LoadSchedule>& schedule = schedules_[&code];
  if (schedule.empty()) schedule = schedule_loads(code);
  return schedule[place.instruction - code.instructions.data()];
}

void Profiler::on_grid_start(const Grid& grid) {
  const Launch& launch = *grid.launch;
  KernelCounters& summary = kernel_of(*launch.kernel).summary;
  const auto warps =
      static_cast<std::int64_t>((launch.threads.count() + kWarpSize - 1) / kWarpSize);
  const std::int64_t blocks = grid.machine->card().resident_blocks(
      launch.threads.count(),
      grid.machine->program.static_shared_bytes(*launch.kernel) + launch.dynamic_shared);
  if (summary.launches++ == 0 ||
      warps * blocks < summary.warps_per_block * summary.resident_blocks) {
    summary.warps_per_block = warps;
    summary.resident_blocks = blocks;
  }
}

void Profiler::on_access(const Access& access) {
  if (access.place.instruction->has(kInPieces) || access.allocation->kind == Allocation::kConstant)
    return;
  const bool shared = access.allocation->is_shared();
  if (access.kind == AccessKind::kUpdate) {
    counters_at(access.place)[shared ? kSharedAtomics : kGlobalAtomics] +=
        std::popcount(access.place.lanes);
  } else if (const unsigned size = shared ? merger_.merged_size(access) : access.size; size != 0) {
    on_request({access.place, access.addresses, size, access.kind});
  }
}

void Profiler::on_request(const Request& request) {
  const Mask lanes = request.place.lanes;
  if (lanes == 0) return;
  Counters& counters = counters_at(request.place);
  const bool loads = request.kind == AccessKind::kLoad;
  if (is_shared_address((*request.addresses)[first_lane(lanes)])) {
    ++counters[loads ? kSharedLoadRequests : kSharedStoreRequests];
    counters[loads ? kSharedLoadConflicts : kSharedStoreConflicts] +=
        count_passes(*request.addresses, lanes, request.size).conflicts;
  } else {
    ++counters[loads ? kGlobalLoadRequests : kGlobalStoreRequests];
    counters[loads ? kGlobalLoadSectors : kGlobalStoreSectors] +=
        request.place.instruction->opcode == Opcode::kCpAsyncCg
            ? count_bypassing_sectors(*request.addresses, lanes)
            : count_sectors(*request.addresses, lanes);
    if (request.place.instruction->opcode != Opcode::kLd) return;
    const LoadSchedule schedule = schedule_at(request.place);
    counters[kGlobalLoadWaits] += schedule.begins_trip ? 1 : 0;
    counters[kGlobalLoadsOverlapped] += schedule.is_overlapped ? 1 : 0;
  }
}

void Profiler::on_tally(const Place& place, Tally what, std::uint64_t amount) {
  const auto count = static_cast<std::int64_t>(amount);
  if (what == Tally::kDivergentBranch) counters_at(place)[kDivergentBranches] += count;
  if (what == Tally::kLocalLoadBytes) counters_at(place)[kLocalLoadBytes] += count;
  if (what == Tally::kLocalStoreBytes) counters_at(place)[kLocalStoreBytes] += count;
}

std::vector<KernelCounters> Profiler::take(const Program& program) {
  std::vector<KernelCounters> taken;
  for (Kernel& kernel : kernels_) {
    for (const auto& [site, counters] : kernel.lines) {
      const SourceLine& line = program.line_at(site);
      kernel.summary.lines.push_back({std::string(line.file), line.line, counters});
    }
    taken.push_back(std::move(kernel.summary));
  }
  kernels_.clear();
  schedules_.clear();
  return taken;
}

}  // namespace warpschool::sim
