// The diagram of a pointer that cannot be followed: where it lies, and what lies around its target.
#include <algorithm>
#include <cstring>

#include "gpu/checks/diagrams.h"

namespace warpschool::sim {
namespace {

constexpr std::size_t kMostPointers = 6;
constexpr std::uint64_t kMostBytesSearched = 1U << 18U;

// As the compiler spells them: "float const*". None for an extern "C" kernel.
std::vector<std::string> parameter_types(const Function& kernel) {
  const std::string signature = demangle(kernel.syntax->name);
  if (!signature.ends_with(')')) return {};
  std::vector<std::string> types(1);
  int depth = 0;
  for (std::size_t i = signature.size() - 1; i-- > 0;) {
    const char c = signature[i];
    if (c == ')' || c == '>') ++depth;
    if ((c == '(' || c == '<') && depth-- == 0) break;
    if (c == ',' && depth == 0) {
      types.emplace(types.begin());
    } else {
      types.front().insert(0, 1, c);
    }
  }
  return types;
}

std::uint64_t word_at(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

class PointerMap {
 public:
  explicit PointerMap(Machine& machine, std::string kernel = "")
      : machine_(machine), map_{std::move(kernel)} {}

  void add(diagram::Pointer pointer, std::uint64_t target) {
    if (!pointer.is_culprit && map_.pointers.size() >= kMostPointers) return;
    if (const Allocation* allocation = machine_.memory.nearest(target)) {
      pointer.target = index_of(*allocation);
    } else if (target >= kNullPage) {
      pointer.target = map_.memories.size();
      map_.memories.push_back(host_memory_at(target));
    }
    map_.pointers.push_back(pointer);
  }

  std::size_t index_of(const Allocation& allocation) {
    const auto [known, is_new] = indices_.try_emplace(&allocation, map_.memories.size());
    if (is_new) map_.memories.push_back(describe_memory(machine_.program, allocation));
    return known->second;
  }

  // Adds up to `others` allocations that nothing points at: one is often what was meant.
  std::shared_ptr<Diagram> finish(std::size_t others) {
    const std::size_t most = map_.memories.size() + others;
    for (const auto& [base, allocation] : machine_.memory.live()) {
      if (allocation->made_by.is_on_host && map_.memories.size() < most) index_of(*allocation);
    }
    return std::make_shared<Diagram>(std::move(map_));
  }

 private:
  [[nodiscard]] diagram::Memory host_memory_at(std::uint64_t address) const {
    diagram::Memory memory{.region = machine_.host.region_of(address)};
    if (const std::optional<HostBlock> block = machine_.host.describe(address).block) {
      memory.size = as_signed(block->size);
      if (block->return_address != 0) memory.made_at.host_frames = {block->return_address};
    }
    return memory;
  }

  Machine& machine_;
  diagram::Pointers map_;
  std::map<const Allocation*, std::size_t> indices_;
};

// A word that a kernel could take for a pointer: in its arguments, or in an allocation.
struct Word {
  std::uint64_t value = 0;
  std::uint64_t offset = 0;
  std::size_t argument = 0;
  bool is_declared_pointer = false;
  const Allocation* allocation = nullptr;
};

std::vector<Word> words_in_arguments(const Launch& launch) {
  const ptx::Function& syntax = *launch.kernel->syntax;
  const ParameterLayout layout = parameter_layout(syntax);
  const std::vector<std::string> types = parameter_types(*launch.kernel);
  std::vector<Word> words;
  for (std::size_t i = 0; i < layout.offsets.size(); ++i) {
    const bool declared = i < types.size() && (types[i].ends_with('*') || types[i].ends_with('&'));
    for (std::uint64_t at = 0; at + sizeof(void*) <= syntax.parameters[i].size();
         at += sizeof(void*)) {
      words.push_back({word_at(&launch.arguments[layout.offsets[i] + at]), at, i, declared});
    }
  }
  return words;
}

// The word that the faulting address was most likely worked out from: the nearest below it.
std::optional<Word> find_culprit(Machine& machine, const std::vector<Word>& arguments,
                                 std::uint64_t address) {
  const std::optional<HostBlock> block = machine.host.describe(address).block;
  std::uint64_t reach = block ? address - block->base + 1 : kNullPage;
  std::optional<Word> culprit;
  const auto consider = [&](const Word& holder) {
    // Any small number would pass for a null pointer, so that needs a declaration.
    if (address < kNullPage && !holder.is_declared_pointer) return;
    if (address - holder.value >= reach) return;
    reach = address - holder.value;
    culprit = holder;
  };
  for (const Word& argument : arguments) consider(argument);
  if (culprit || address < kNullPage) return culprit;
  std::uint64_t searched = 0;
  for (const Word& argument : arguments) {
    const Allocation* allocation = machine.memory.find(argument.value);
    if (allocation == nullptr) continue;
    const std::uint64_t end = std::min(allocation->size, kMostBytesSearched / 4);
    for (std::uint64_t at = 0; at + sizeof(void*) <= end; at += sizeof(void*)) {
      consider({word_at(allocation->bytes + at), at, 0, false, allocation});
    }
    searched += end;
    if (searched >= kMostBytesSearched) break;
  }
  return culprit;
}

}  // namespace

void add_kernel_pointers_diagram(FindingBuilder& builder, const Fault& fault) {
  using diagram::Pointer;
  Machine& machine = *fault.place.grid().machine;
  const Launch& launch = *fault.place.grid().launch;
  const std::vector<Word> arguments = words_in_arguments(launch);
  const std::optional<Word> culprit = find_culprit(machine, arguments, fault.address);
  PointerMap map(machine, plain_name(launch.kernel->syntax->name));
  for (const Word& word : arguments) {
    const bool is_culprit = culprit && culprit->allocation == nullptr &&
                            culprit->argument == word.argument && culprit->offset == word.offset;
    const HostMemory target = machine.host.describe(word.value);
    const bool points =
        word.is_declared_pointer ? word.value == 0 || target.is_mapped : target.block.has_value();
    if (!is_culprit && !points && machine.memory.find(word.value) == nullptr) continue;
    Pointer pointer{.holder = Pointer::kArgument, .index = word.argument, .is_culprit = is_culprit};
    if (!word.is_declared_pointer) pointer.offset = as_signed(word.offset);
    map.add(pointer, word.value);
  }
  if (!culprit) {
    map.add({.holder = Pointer::kKernelCode, .is_culprit = true}, fault.address);
  } else if (culprit->allocation != nullptr) {
    map.add({.holder = Pointer::kMemory,
             .index = map.index_of(*culprit->allocation),
             .offset = as_signed(culprit->offset),
             .is_culprit = true},
            culprit->value);
  }
  builder.diagram = map.finish(2);
}

void add_host_pointer_diagram(FindingBuilder& builder, Machine& machine, std::uint64_t address,
                              diagram::Pointer::Holder holder) {
  PointerMap map(machine);
  map.add({.holder = holder, .is_culprit = true}, address);
  builder.diagram = map.finish(3);
}

}  // namespace warpschool::sim
