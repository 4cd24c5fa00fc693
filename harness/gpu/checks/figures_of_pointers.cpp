// The figure of a pointer that cannot be followed: where it lies, and what lies around its target.
#include <algorithm>
#include <cstring>

#include "gpu/checks/figures.h"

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

// Pointers, and the memory that they lie in and point at. Facts refer to one another by position.
class PointerMap {
 public:
  explicit PointerMap(Machine& machine) : machine_(machine), facts_{{"pointers"}} {}

  Fact& summary() { return facts_[0]; }

  // `holder` says where the pointer itself is.
  void add(Fact holder, std::uint64_t target, std::string_view trouble = "") {
    if (trouble.empty() && pointers_ >= kMostPointers) return;
    ++pointers_;
    holder.kind = "pointer";
    if (!trouble.empty()) holder.words["trouble"] = trouble;
    if (const Allocation* allocation = machine_.memory.nearest(target)) {
      holder.numbers["to"] = position_of(*allocation);
      holder.numbers["offset"] = static_cast<std::int64_t>(target - allocation->base);
    } else if (target >= kNullPage) {
      holder.numbers["to"] = static_cast<std::int64_t>(facts_.size());
      facts_.push_back(host_fact(target));
    }
    facts_.push_back(std::move(holder));
  }

  std::int64_t position_of(const Allocation& allocation) {
    const auto [known, is_new] = positions_.try_emplace(&allocation, facts_.size());
    if (is_new) facts_.push_back(memory_fact(machine_.program, allocation));
    return known->second;
  }

  // What the host has allocated, and nothing here points at yet.
  [[nodiscard]] std::vector<const Allocation*> others() const {
    std::vector<const Allocation*> found;
    for (const auto& [base, allocation] : machine_.memory.live()) {
      if (allocation->made_by.is_on_host && !positions_.contains(allocation))
        found.push_back(allocation);
    }
    return found;
  }

  [[nodiscard]] std::shared_ptr<Facts> figure() const { return std::make_shared<Facts>(facts_); }

 private:
  [[nodiscard]] Fact host_fact(std::uint64_t address) const {
    Fact fact{"memory", {}, {{"space", "host"}}};
    fact.numbers["region"] = static_cast<std::int64_t>(machine_.host.region_of(address));
    if (const std::optional<HostBlock> block = machine_.host.describe(address).block) {
      fact.numbers["size"] = static_cast<std::int64_t>(block->size);
      if (block->return_address != 0) fact.site.host_frames = {block->return_address};
    }
    return fact;
  }

  Machine& machine_;
  Facts facts_;
  std::map<const Allocation*, std::int64_t> positions_;
  std::size_t pointers_ = 0;
};

// A word that a kernel could take for a pointer: in its arguments, or in an allocation.
struct Holder {
  std::uint64_t value = 0;
  std::uint64_t offset = 0;
  std::size_t argument = 0;  // counting from 1
  bool is_declared_pointer = false;
  const Allocation* allocation = nullptr;
};

std::vector<Holder> words_in_arguments(const Launch& launch) {
  const ptx::Function& syntax = *launch.kernel->syntax;
  const ParameterLayout layout = parameter_layout(syntax);
  const std::vector<std::string> types = parameter_types(*launch.kernel);
  std::vector<Holder> words;
  for (std::size_t i = 0; i < layout.offsets.size(); ++i) {
    const bool declared = i < types.size() && (types[i].ends_with('*') || types[i].ends_with('&'));
    for (std::uint64_t at = 0; at + sizeof(void*) <= syntax.parameters[i].size();
         at += sizeof(void*)) {
      words.push_back({word_at(&launch.arguments[layout.offsets[i] + at]), at, i + 1, declared});
    }
  }
  return words;
}

// The word that the faulting address was most likely worked out from: the nearest below it.
std::optional<Holder> find_culprit(Machine& machine, const std::vector<Holder>& arguments,
                                   std::uint64_t address) {
  const std::optional<HostBlock> block = machine.host.describe(address).block;
  std::uint64_t reach = block ? address - block->base + 1 : kNullPage;
  std::optional<Holder> culprit;
  const auto consider = [&](const Holder& holder) {
    // Any small number would pass for a null pointer, so that needs a declaration.
    if (address < kNullPage && !holder.is_declared_pointer) return;
    if (address - holder.value >= reach) return;
    reach = address - holder.value;
    culprit = holder;
  };
  for (const Holder& argument : arguments) consider(argument);
  if (culprit || address < kNullPage) return culprit;
  std::uint64_t searched = 0;
  for (const Holder& argument : arguments) {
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

void sketch_kernel_pointers(FindingBuilder& builder, const Fault& fault) {
  Machine& machine = *fault.place.grid().machine;
  const Launch& launch = *fault.place.grid().launch;
  const std::vector<Holder> arguments = words_in_arguments(launch);
  const std::optional<Holder> culprit = find_culprit(machine, arguments, fault.address);
  const std::string_view trouble = "a kernel cannot follow this";
  PointerMap map(machine);
  map.summary().words["kernel"] = plain_name(launch.kernel->syntax->name);
  for (const Holder& word : arguments) {
    const bool guilty =
        culprit && culprit->argument == word.argument && culprit->offset == word.offset;
    const HostMemory target = machine.host.describe(word.value);
    const bool points =
        word.is_declared_pointer ? word.value == 0 || target.is_mapped : target.block.has_value();
    if (!guilty && !points && machine.memory.find(word.value) == nullptr) continue;
    Fact holder{"", {{"argument", word.argument}}, {{"side", "device"}}};
    if (!word.is_declared_pointer) holder.numbers["at"] = static_cast<std::int64_t>(word.offset);
    map.add(holder, word.value, guilty ? trouble : "");
  }
  if (!culprit) {
    map.add({"", {}, {{"side", "device"}, {"role", "the pointer used here"}}}, fault.address,
            trouble);
  } else if (culprit->allocation != nullptr) {
    map.add({"",
             {{"in", map.position_of(*culprit->allocation)}, {"at", culprit->offset}},
             {{"side", "device"}}},
            culprit->value, trouble);
  }
  // Memory that the kernel was not given is often what it should have been given.
  const std::vector<const Allocation*> others = map.others();
  for (std::size_t i = 0; i < std::min<std::size_t>(others.size(), 2); ++i) {
    map.position_of(*others[i]);
  }
  builder.figure = map.figure();
}

void sketch_host_pointer(FindingBuilder& builder, Machine& machine, std::uint64_t address,
                         std::string_view role, std::string_view trouble) {
  PointerMap map(machine);
  map.add({"", {}, {{"side", "host"}, {"role", std::string(role)}}}, address, trouble);
  const std::vector<const Allocation*> others = map.others();
  for (std::size_t i = 0; i < std::min<std::size_t>(others.size(), 3); ++i) {
    map.position_of(*others[i]);
  }
  builder.figure = map.figure();
}

}  // namespace warpschool::sim
