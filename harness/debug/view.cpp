// An address says which memory it is in, as gpu/vm/memory.h describes.
#include "debug/view.h"

#include <warpschool/half.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "gpu/vm/memory.h"
#include "os/error.h"

namespace warpschool::debug {
namespace {

// With its bases. A hierarchy of a few classes can hold millions.
constexpr unsigned kMostMembers = 256;

template <class Plain>
std::string bytes_of(const Plain& plain) {
  return {reinterpret_cast<const char*>(&plain), sizeof plain};
}

Value lacking(Id type, std::string why) { return {.type = type, .lack = std::move(why)}; }

bool is_argument(const Location& at, const Launch& launch) {
  return at.memory.kind == Memory::kGlobal &&
         at.address - sim::kParameterBase < launch.arguments.size();
}

}  // namespace

template <class Visit>
void View::for_each_variable(Visit visit) const {
  bool is_in_function = true;
  for (Id id = frame_.scope; id != kNone; id = replay_->scopes[id].parent) {
    const Scope& scope = replay_->scopes[id];
    // Between an inlined function and the file lie the scopes of its caller.
    if (!is_in_function && scope.parent != kNone) continue;
    for (const Variable& variable : scope.variables) {
      if (visit(variable, is_in_function)) return;
    }
    is_in_function = is_in_function && scope.function.empty();
  }
}

Value View::value_of(const Variable& variable, bool is_in_function) const {
  const Location in_frame{{Memory::kFrame, frame_.activation}, thread().lane, variable.place};
  const bool is_threads_own = variable.storage <= Variable::kLocal;
  // What it holds is left from the last turn of a loop.
  if (is_in_function && is_threads_own && variable.line > frame_.line.number)
    return {.type = variable.type, .is_unset = true};
  switch (variable.storage) {
    case Variable::kSlot:
      return through_reference({variable.type, in_frame});
    case Variable::kIndirect: {
      const Number address = number({replay_->types.pointer_to(variable.type), in_frame});
      if (address.is_unset) return {.type = variable.type, .is_unset = true};
      return through_reference(at_address(variable.type, address.integer + variable.offset));
    }
    case Variable::kLocal:
      return through_reference(
          part_of({kNone, in_frame}, variable.type,
                  replay_->activations[frame_.activation].locals + variable.offset));
    case Variable::kShared: {
      const std::vector<SharedVariable>& shared = replay_->launch_of(thread()).shared;
      if (variable.place >= shared.size()) break;
      return at_address(variable.type, shared[variable.place].address + variable.offset);
    }
    case Variable::kAddress:
      return through_reference(at_address(variable.type, variable.place + variable.offset));
    case Variable::kNowhere:
      break;
  }
  return lacking(variable.type, "not kept by the compiler");
}

Value View::through_reference(Value value) const {
  const Type& type = type_of(value);
  if (type.kind != Type::kReference || !value.lack.empty()) return value;
  const Number address = number(value);
  return address.is_unset ? Value{.type = type.target, .is_unset = true}
                          : at_address(type.target, address.integer);
}

Value View::at_address(Id type, std::uint64_t address) const {
  Location at{{}, thread().lane, address};
  if (sim::is_shared_address(address)) {
    at.memory = {Memory::kShared, replay_->warps[thread().warp].block};
  } else if (sim::LocalAddress::matches(address)) {
    const sim::LocalAddress local = sim::LocalAddress::decode(address);
    Id owner = replay_->steps[position_.step].activation;
    while (owner != kNone && replay_->activations[owner].depth != local.depth)
      owner = replay_->activations[owner].caller;
    if (owner == kNone || local.thread != replay_->index_in_block(thread()))
      return lacking(type, "in the stack of another thread or of a library");
    at = {{Memory::kFrame, owner}, thread().lane, static_cast<std::uint64_t>(local.offset)};
  }
  return extent_at(at) ? Value{type, at} : lacking(type, "outside every allocation");
}

std::optional<View::Extent> View::extent_at(const Location& at) const {
  const Launch& launch = replay_->launch_of(thread());
  if (at.memory.kind == Memory::kFrame) return Extent{UINT64_MAX};
  if (is_argument(at, launch)) return Extent{sim::kParameterBase + launch.arguments.size()};
  if (at.memory.kind == Memory::kGlobal) {
    const BufferLife* buffer = replay_->buffer_at(at.address, now_);
    return buffer == nullptr
               ? std::nullopt
               : std::optional(Extent{buffer->address + buffer->size, buffer->allocated});
  }
  const std::uint32_t number = sim::shared_variable_at(at.address);
  if (number >= launch.shared.size()) return std::nullopt;
  const SharedVariable& variable = launch.shared[number];
  if (at.address - variable.address >= variable.size) return std::nullopt;
  return Extent{variable.address + variable.size};
}

Value View::part_of(const Value& whole, Id type, std::uint64_t offset) const {
  Value part = whole;
  part.type = type;
  if (part.location) part.location->address += offset;
  part.bytes = whole.bytes.substr(std::min<std::uint64_t>(offset, whole.bytes.size()));
  return part;
}

Contents View::read(const Value& value) const {
  if (!value.lack.empty()) throw Error("{}", value.lack);
  constexpr std::uint64_t kLongestRead = 1U << 20U;
  const std::uint64_t size = std::min(type_of(value).size, kLongestRead);
  if (!value.location) return {value.bytes.substr(0, size), value.is_unset};
  const Location& at = *value.location;
  const std::optional<Extent> extent = extent_at(at);
  if (!extent || size > extent->end - at.address) throw Error("outside every allocation");
  const Launch& launch = replay_->launch_of(thread());
  if (is_argument(at, launch))
    return {launch.arguments.substr(at.address - sim::kParameterBase, size)};
  return replay_->history.read(at, size, at.memory.kind == Memory::kFrame ? position_.moment : now_,
                               extent->since);
}

Number View::number(const Value& value) const {
  const Type& type = type_of(value);
  if (type.kind == Type::kArray) return {.integer = static_cast<std::int64_t>(address_of(value))};
  if (type.kind == Type::kOpaque || type.kind == Type::kStruct || type.size == 0 ||
      type.size > sizeof(double))
    throw Error("a {} is not a number", type.name);
  // A bit-field's neighbours may be unset.
  const unsigned skipped = value.first_bit / 8;
  const unsigned first_bit = value.first_bit % 8;
  const unsigned bits = std::min<std::uint64_t>(value.bits != 0 ? value.bits : 8 * type.size, 64);
  const Contents contents =
      read(value.bits == 0 ? value
                           : part_of(value,
                                     replay_->types.array_of(replay_->types.named("char"),
                                                             (first_bit + bits + 7) / 8),
                                     skipped));
  std::uint64_t raw = 0;
  std::memcpy(&raw, contents.bytes.data(), std::min(contents.bytes.size(), sizeof raw));
  Number number{type.kind == Type::kFloat || type.kind == Type::kBfloat, contents.is_unset};
  if (!number.is_float) {
    const bool is_signed =
        type.kind == Type::kSigned || (type.kind == Type::kEnum && value.bits == 0);
    const sim::Type width{is_signed ? sim::Type::kSigned : sim::Type::kUnsigned,
                          static_cast<std::uint8_t>(bits)};
    number.integer = static_cast<std::int64_t>(width.extend(raw >> first_bit));
  } else if (type.size == sizeof(Half)) {
    const auto low = static_cast<std::uint16_t>(raw);
    number.real = type.kind == Type::kBfloat ? from_bfloat({low}) : from_half({low});
  } else {
    number.real = type.size == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(raw))
                                             : std::bit_cast<double>(raw);
  }
  return number;
}

Value View::make(Id type, const Number& number) const {
  const Type& wanted = replay_->types[type];
  std::string bytes = bytes_of(number.integer);
  if (wanted.kind == Type::kFloat) {
    bytes = wanted.size == sizeof(double)  ? bytes_of(number.real)
            : wanted.size == sizeof(float) ? bytes_of(static_cast<float>(number.real))
                                           : bytes_of(to_half(number.real));
  }
  return {type, std::nullopt, bytes, number.is_unset};
}

Value View::element(const Value& sequence, std::int64_t index) const {
  const Type& type = type_of(sequence);
  const std::uint64_t offset = static_cast<std::uint64_t>(index) * replay_->types[type.target].size;
  if (type.kind == Type::kArray) {
    const bool is_in_frame = !sequence.location || sequence.location->memory.kind == Memory::kFrame;
    if (is_in_frame && static_cast<std::uint64_t>(index) >= type.count)
      return lacking(type.target, "outside the array");
    return part_of(sequence, type.target, offset);
  }
  if (type.kind != Type::kPointer) throw Error("a {} has no elements", type.name);
  const Number address = number(sequence);
  if (address.is_unset) return lacking(type.target, "its pointer is unset");
  return at_address(type.target, address.integer + offset);
}

std::uint64_t View::element_count(const Value& sequence) const {
  const Type& type = type_of(sequence);
  if (!sequence.lack.empty() || (type.kind != Type::kArray && type.kind != Type::kPointer))
    return 0;
  if (type.count != 0) return type.count;
  const std::uint64_t size = replay_->types[type.target].size;
  const std::optional<Location> first = element(sequence, 0).location;
  const std::optional<Extent> extent = first && size != 0 ? extent_at(*first) : std::nullopt;
  if (!extent) return 0;
  return first->memory.kind == Memory::kFrame ? 1 : (extent->end - first->address) / size;
}

std::optional<Value> View::pitched_rows(const Value& pointer) const {
  if (type_of(pointer).kind != Type::kPointer || element_count(pointer) == 0) return std::nullopt;
  const Value first = element(pointer, 0);
  const Location& at = *first.location;
  const BufferLife* buffer =
      at.memory.kind == Memory::kGlobal ? replay_->buffer_at(at.address, now_) : nullptr;
  if (buffer == nullptr || buffer->pitch == 0) return std::nullopt;
  const std::uint64_t offset = at.address - buffer->address;
  const std::uint64_t width = std::min(buffer->row_bytes, buffer->pitch) / type_of(first).size;
  const std::uint64_t height = (buffer->size - offset) / buffer->pitch;
  if (offset % buffer->pitch != 0 || width == 0 || height == 0) return std::nullopt;
  return Value{replay_->types.rows_of(first.type, width, height, buffer->pitch), at};
}

void View::add_members(const Value& object, unsigned& room, std::vector<NamedValue>& all) const {
  for (const Member& member : type_of(object).members) {
    if (room == 0) return;
    --room;
    Value value = part_of(object, member.type, member.offset);
    value.first_bit = member.first_bit;
    value.bits = member.bits;
    if (!member.name.empty()) {
      all.push_back({member.name, through_reference(value)});
    } else {
      add_members(value, room, all);
    }
  }
}

std::vector<NamedValue> View::members(const Value& object) const {
  std::vector<NamedValue> all;
  unsigned room = kMostMembers;
  if (object.lack.empty()) add_members(object, room, all);
  return all;
}

std::uint64_t View::address_of(const Value& value) const {
  const std::optional<Location>& at = value.location;
  if (!at || (at->memory.kind == Memory::kFrame && at->address >= kRegisterSlots))
    throw Error("{}", value.lack.empty() ? "it is in a register, and has no address" : value.lack);
  if (at->memory.kind != Memory::kFrame) return at->address;
  return sim::LocalAddress{replay_->index_in_block(thread()),
                           replay_->activations[at->memory.owner].depth, 0,
                           static_cast<std::int64_t>(at->address)}
      .encode();
}

std::vector<NamedValue> View::locals() const {
  std::vector<std::pair<std::uint32_t, NamedValue>> by_line;
  std::set<std::string_view> seen;
  for_each_variable([&](const Variable& variable, bool is_in_function) {
    if (is_in_function && variable.storage != Variable::kShared &&
        seen.insert(variable.name).second)
      by_line.push_back(
          {variable.is_parameter ? 0 : variable.line, {variable.name, *find(variable.name)}});
    return false;
  });
  std::ranges::stable_sort(by_line, {}, [](const auto& each) { return each.first; });
  std::vector<NamedValue> all;
  all.reserve(by_line.size());
  for (auto& [line, variable] : by_line) all.push_back(std::move(variable));
  return all;
}

std::vector<NamedValue> View::built_ins() const {
  const Launch& launch = replay_->launch_of(thread());
  const auto triple = [&](Dim dim) {
    return Value{replay_->types.named("uint3"), std::nullopt, bytes_of(dim)};
  };
  const auto whole = [&](std::int64_t count) {
    return make(replay_->types.named("int"), {.integer = count});
  };
  return {{"threadIdx", triple(replay_->position_in_block(thread()))},
          {"blockIdx", triple(replay_->block_of(thread()).position)},
          {"blockDim", triple(launch.threads)},
          {"gridDim", triple(launch.blocks)},
          {"warpSize", whole(kLanes)},
          {"$warp", whole(replay_->warps[thread().warp].index)},
          {"$lane", whole(thread().lane)}};
}

std::vector<NamedValue> View::shared_variables() const {
  std::vector<NamedValue> all;
  for_each_variable([&](const Variable& variable, bool is_in_function) {
    if (variable.storage != Variable::kShared) return false;
    if (Value value = value_of(variable, is_in_function); value.lack.empty())
      all.push_back({variable.name, std::move(value)});
    return false;
  });
  return all;
}

std::vector<NamedValue> View::global_variables() const {
  std::vector<NamedValue> all;
  for (NamedValue& local : locals()) {
    if (type_of(local.value).kind != Type::kPointer || element_count(local.value) == 0) continue;
    if (element(local.value, 0).location->memory.kind == Memory::kGlobal)
      all.push_back(std::move(local));
  }
  for_each_variable([&](const Variable& variable, bool is_in_function) {
    if (!is_in_function && variable.storage == Variable::kAddress)
      all.push_back({variable.name, value_of(variable, false)});
    return false;
  });
  return all;
}

// A name hides another only from its declaration on.
std::optional<Value> View::find(std::string_view name) const {
  std::optional<Value> found;
  for_each_variable([&](const Variable& variable, bool is_in_function) {
    if (variable.name != name) return false;
    const bool is_declared = !is_in_function || variable.line <= frame_.line.number;
    if (is_declared || !found) found = value_of(variable, is_in_function);
    return is_declared;
  });
  if (found) return found;
  for (NamedValue& built_in : built_ins()) {
    if (built_in.name == name) return std::move(built_in.value);
  }
  return std::nullopt;
}

std::optional<View> View::of_lane(unsigned lane, const Position& now) const {
  const ThreadState state = state_of(*replay_, {thread().warp, lane}, now);
  if (state.kind == ThreadState::kUnknown || state.kind == ThreadState::kExited)
    return std::nullopt;
  for (CallFrame& frame : backtrace(*replay_, state.position.step)) {
    if (frame.activation == frame_.activation && frame.function == frame_.function)
      return View(*replay_, state.position, now_, std::move(frame));
  }
  return std::nullopt;
}

View view_at(const Replay& replay, const Position& position) {
  return {replay, position, position.moment, backtrace(replay, position.step, 1).at(0)};
}

}  // namespace warpschool::debug
