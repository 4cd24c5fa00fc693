// The figures mean most for optimised PTX. Even that is not what a GPU runs: ptxas merges
// neighbouring shared accesses into wide ones, which changes their conflicts, so this does too.
#include "gpu/timing/counters.h"

#include <algorithm>

#include "gpu/timing/memory_model.h"

namespace warpschool::sim {
namespace {

bool is_plain_shared_access(const Instruction& instruction) {
  return instruction.space == ptx::Space::kShared && !instruction.guarded &&
         !instruction.ordering.is_volatile && !instruction.ordering.atomic &&
         (instruction.opcode == Opcode::kLd || instruction.opcode == Opcode::kSt);
}

bool is_same_register(const Operand& a, const Operand& b) {
  return a.bank == b.bank && a.row == b.row;
}

bool has_same_direction(const Instruction& a, const Instruction& b) {
  return (a.results == 0) == (b.results == 0);
}

// Whether ptxas could move `access` across `other`.
bool may_cross(const Instruction& access, const Instruction& other) {
  for (std::size_t i = 0; i < other.results; ++i) {
    if (is_same_register(other.operands[i], access.operands.back())) return false;
  }
  if (is_plain_shared_access(other)) return has_same_direction(access, other);
  return other.flow() == Flow::kCompute || other.space == ptx::Space::kGlobal ||
         other.space == ptx::Space::kParam;
}

std::set<std::uint64_t> neighbouring_offsets(const Code& code, const Instruction& access) {
  const Instruction* first = &access;
  while (first != code.instructions.data() && !first->is_join_point && may_cross(access, first[-1]))
    --first;
  std::set<std::uint64_t> offsets;
  const Instruction* end = code.instructions.data() + code.instructions.size();
  for (const Instruction* other = first; other != end; ++other) {
    if (other > &access && (other->is_join_point || !may_cross(access, *other))) break;
    if (is_plain_shared_access(*other) && other->size == access.size &&
        is_same_register(other->operands.back(), access.operands.back())) {
      offsets.insert(other->offset);
    }
  }
  return offsets;
}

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

// The width of the access that this one becomes; 0 if it becomes part of another.
unsigned Profiler::merged_size(const Access& access) {
  const Instruction& instruction = *access.place.instruction;
  if (access.size < sizeof(float) || !is_plain_shared_access(instruction)) return access.size;
  const auto [entry, is_new] = neighbours_.try_emplace(&instruction);
  if (is_new) entry->second = neighbouring_offsets(*access.place.frame->code, instruction);
  for (unsigned width = 4 * sizeof(float); width > access.size; width /= 2) {
    const std::uint64_t within = access.offset(first_lane(access.place.lanes)) % width;
    bool merges = true;
    for (unsigned part = 0; part < width; part += access.size) {
      merges = merges && entry->second.contains(instruction.offset - within + part);
    }
    for (const unsigned lane : each(access.place.lanes)) {
      merges = merges && access.offset(lane) % width == within;
    }
    if (merges) return within == 0 ? width : 0;
  }
  return access.size;
}

void Profiler::on_access(const Access& access) {
  if (access.place.instruction->has(kInPieces) || access.allocation->kind == Allocation::kConstant)
    return;
  const bool shared = access.allocation->is_shared();
  if (access.kind == AccessKind::kUpdate) {
    counters_at(access.place)[shared ? kSharedAtomics : kGlobalAtomics] +=
        std::popcount(access.place.lanes);
  } else if (const unsigned size = shared ? merged_size(access) : access.size; size != 0) {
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
        count_bank_conflicts(*request.addresses, lanes, request.size);
  } else {
    ++counters[loads ? kGlobalLoadRequests : kGlobalStoreRequests];
    counters[loads ? kGlobalLoadSectors : kGlobalStoreSectors] +=
        request.place.instruction->opcode == Opcode::kCpAsyncCg
            ? count_bypassing_sectors(*request.addresses, lanes)
            : count_sectors(*request.addresses, lanes);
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
  return taken;
}

}  // namespace warpschool::sim
