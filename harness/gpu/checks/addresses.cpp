// Finds accesses that fall outside their memory, in a row's padding, or off their alignment.
//
// A cause goes into the evidence only where the numbers support it.
#include <algorithm>
#include <cstring>

#include "gpu/checks/checkers.h"
#include "gpu/checks/diagrams.h"
#include "gpu/checks/overflow.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kLargestElement = 64;

evidence::Access access_of(AccessKind kind, unsigned size) {
  return {kind != AccessKind::kLoad, size};
}

struct Position {
  std::uint64_t x;
  std::uint64_t y;
};

Position position_in_grid(const Place& place) {
  const Dim& shape = place.grid().launch->threads;
  const Dim thread = shape.position_of(place.warp->thread(first_lane(place.lanes)));
  const Dim& block = place.block().position;
  return {std::uint64_t{block.x} * shape.x + thread.x, std::uint64_t{block.y} * shape.y + thread.y};
}

std::optional<evidence::OutOfBounds::RowOvershot> overshot_row(const Fault& fault,
                                                               std::uint64_t offset) {
  const std::uint64_t pitch = fault.allocation->pitch;
  const Position thread = position_in_grid(fault.place);
  const std::uint64_t row = thread.y != 0 ? thread.y : fault.place.block().position.x;
  const std::uint64_t reached = offset / pitch;
  if (row == 0 || row >= fault.allocation->size / pitch || reached % row != 0) return std::nullopt;
  const std::uint64_t factor = reached / row;
  if (factor < 2 || factor > kLargestElement || factor % fault.size != 0) return std::nullopt;
  return {{row, factor}};
}

std::optional<evidence::OutOfBounds::ThreadsElement> threads_own_element(const Fault& fault,
                                                                         std::uint64_t offset) {
  if (offset / fault.size != position_in_grid(fault.place).x) return std::nullopt;
  const std::uint64_t size = fault.allocation->size;
  const Launch& launch = *fault.place.grid().launch;
  const std::uint64_t threads = std::uint64_t{launch.blocks.x} * launch.threads.x;
  const bool sized_in_elements = size <= threads && threads - size < launch.threads.x &&
                                 threads - size / fault.size >= launch.threads.x;
  return {{threads, sized_in_elements}};
}

std::int64_t offset_of(const Fault& fault) {
  return fault.allocation == nullptr
             ? fault.local_offset
             : static_cast<std::int64_t>(fault.address - fault.allocation->base);
}

Evidence out_of_bounds(FindingBuilder& builder, const Fault& fault) {
  evidence::OutOfBounds found{
      access_of(fault.kind, fault.size), {}, offset_of(fault), fault.local_size};
  if (found.offset < 0) found.overflow = overflow_behind(builder, fault.place);
  const Allocation* allocation = fault.allocation;
  if (allocation == nullptr) return found;
  found.memory = builder.about(*allocation);
  found.size = allocation->size;
  if (found.offset < 0) return found;
  if (allocation->kind == Allocation::kPitched) {
    found.overshot = overshot_row(fault, found.offset);
  } else if (allocation->kind == Allocation::kDynamicShared) {
    found.sized_at = builder.at(fault.place.grid().launch->call, "launch");
  } else if (!allocation->is_shared()) {
    found.element = threads_own_element(fault, found.offset);
  }
  return found;
}

Evidence misaligned(FindingBuilder& builder, const Fault& fault) {
  evidence::Misaligned found{
      access_of(fault.kind, fault.size), {}, offset_of(fault), fault.address % fault.size};
  if (fault.allocation != nullptr) found.memory = builder.about(*fault.allocation);
  return found;
}

Evidence freed_access(FindingBuilder& builder, const Fault& fault) {
  const Call& free = fault.allocation->freed_by;
  return evidence::FreedAccess{access_of(fault.kind, fault.size), builder.at(free, "free"),
                               builder.about(*fault.allocation), std::string(free.function)};
}

// The parameter that holds the host address nearest below `address`, counting from 1.
std::size_t argument_leading_to(const Launch& launch, std::uint64_t address,
                                const std::optional<HostBlock>& block) {
  std::uint64_t nearest = block ? address - block->base : kNullPage;
  const ParameterLayout layout = parameter_layout(*launch.kernel->syntax);
  std::size_t found = 0;
  for (std::size_t at = 0; at + sizeof address <= launch.arguments.size(); at += sizeof address) {
    std::uint64_t value = 0;
    std::memcpy(&value, &launch.arguments[at], sizeof value);
    if (address - value > nearest) continue;
    nearest = address - value;
    found = std::ranges::upper_bound(layout.offsets, at) - layout.offsets.begin();
  }
  return found;
}

bool is_reference_parameter(const Launch& launch, std::size_t number) {
  const std::string signature = demangle(launch.kernel->syntax->name);
  std::size_t current = 1;
  int depth = 0;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const char c = signature[i];
    if (depth == 1 && current == number && (c == ',' || c == ')') && signature[i - 1] == '&')
      return true;
    if (c == '(' && depth == 0) current = 1;
    if (c == ',' && depth == 1) ++current;
    if (c == '(' || c == '<') ++depth;
    if (c == ')' || c == '>') --depth;
  }
  return false;
}

Evidence host_pointer(FindingBuilder& builder, const Fault& fault) {
  const Launch& launch = *fault.place.grid().launch;
  const SiteRef launch_site = builder.at(launch.call, "launch");
  Host& host = fault.place.grid().machine->host;
  const std::optional<HostBlock> block = host.describe(fault.address).block;
  if (block) builder.at(Call{"", {block->return_address}}, "allocation");
  const std::size_t argument = argument_leading_to(launch, fault.address, block);
  return evidence::HostPointer{access_of(fault.kind, fault.size), launch_site,
                               host.region_of(fault.address), argument,
                               is_reference_parameter(launch, argument)};
}

Evidence invalid_pointer(FindingBuilder& builder, const Fault& fault) {
  using enum evidence::InvalidPointer::Target;
  evidence::InvalidPointer found{access_of(fault.kind, fault.size),
                                 fault.address < kNullPage ? kNull : kNothing, fault.address};
  if (fault.reason == Fault::kNowhere) found.overflow = overflow_behind(builder, fault.place);
  if (fault.reason == Fault::kReadOnly) found.target = kConstant;
  if (fault.reason == Fault::kForeignStack) found.target = kForeignStack;
  return found;
}

Evidence padding_access(FindingBuilder& builder, const Access& access, unsigned lane) {
  const Allocation& allocation = *access.allocation;
  const std::uint64_t offset = access.offset(lane);
  builder.at(access.place.site(), "access");
  evidence::PaddingAccess found{access_of(access.kind, access.size), builder.about(allocation),
                                offset / allocation.pitch, offset % allocation.pitch};
  const std::uint64_t own_row = position_in_grid(access.place.with(bit(lane))).y;
  if (own_row > 0 && offset / allocation.row_bytes == own_row && found.row != own_row)
    found.packed_row = own_row;
  add_rows_diagram(builder, access.place.grid().machine->program, allocation,
                   allocation.base + offset,
                   {.action = access.writes() ? diagram::Rows::kWrite : diagram::Rows::kRead,
                    .width = access.size});
  return found;
}

class AddressChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_fault(const Fault& fault) override {
    const auto add = [&](FindingId id, Evidence (*gather)(FindingBuilder&, const Fault&)) {
      findings_.add(id, fault.place, subject_of(fault.allocation), [&](FindingBuilder& builder) {
        builder.at(fault.place.site(), "access");
        Evidence found = gather(builder, fault);
        add_fault_diagram(builder, fault);
        return found;
      });
    };
    if (fault.reason == Fault::kOutOfBounds) return add(FindingId::kOutOfBounds, out_of_bounds);
    if (fault.reason == Fault::kMisaligned) return add(FindingId::kMisalignedAccess, misaligned);
    if (fault.reason == Fault::kFreed) return add(FindingId::kUseAfterFree, freed_access);
    if (fault.reason == Fault::kNowhere && is_in_host_memory(fault)) {
      return add(FindingId::kHostPointerOnDevice, host_pointer);
    }
    add(FindingId::kInvalidPointer, invalid_pointer);
  }

  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind == Allocation::kPitched;
  }

  void on_grid_start(const Grid& /*grid*/) override { asked_page_.reset(); }

  void on_access(const Access& access) override {
    const Allocation& allocation = *access.allocation;
    for (const unsigned lane : each(access.place.lanes)) {
      if (access.offset(lane) % allocation.pitch < allocation.row_bytes) continue;
      findings_.add(FindingId::kPitchPadding, access.place.with(bit(lane)), allocation.base,
                    [&](FindingBuilder& builder) { return padding_access(builder, access, lane); });
    }
  }

 private:
  // Asking the host is slow, and neighbouring threads ask about the same page.
  bool is_in_host_memory(const Fault& fault) {
    if (asked_page_ != fault.address / kMappingGranule) {
      asked_page_ = fault.address / kMappingGranule;
      is_mapped_ = fault.place.grid().machine->host.describe(fault.address).is_mapped;
    }
    return is_mapped_;
  }

  std::optional<std::uint64_t> asked_page_;
  bool is_mapped_ = false;
};

}  // namespace

Checker make_address_checker(Findings& findings) {
  return std::make_unique<AddressChecker>(findings);
}

}  // namespace warpschool::sim
