// A type is made once, however often a condition asks for it.
#include "debug/type_table.h"

#include <algorithm>

#include "os/error.h"

namespace warpschool::debug {

const Type& TypeTable::operator[](Id id) const {
  static const Type kVoid{.name = "void"};
  return id < types_.size() ? types_[id] : kVoid;
}

Id TypeTable::keep(Type type) {
  types_.push_back(std::move(type));
  return types_.size() - 1;
}

Id TypeTable::named(std::string_view name) {
  static const std::vector<Type> numbers = {{Type::kBool, "bool", 1},
                                            {Type::kSigned, "char", 1},
                                            {Type::kUnsigned, "unsigned char", 1},
                                            {Type::kSigned, "short", 2},
                                            {Type::kUnsigned, "unsigned short", 2},
                                            {Type::kSigned, "int", 4},
                                            {Type::kUnsigned, "unsigned", 4},
                                            {Type::kUnsigned, "unsigned int", 4},
                                            {Type::kSigned, "long", 8},
                                            {Type::kSigned, "long long", 8},
                                            {Type::kUnsigned, "unsigned long", 8},
                                            {Type::kUnsigned, "unsigned long long", 8},
                                            {Type::kUnsigned, "size_t", 8},
                                            {Type::kFloat, "half", 2},
                                            {Type::kFloat, "float", 4},
                                            {Type::kFloat, "double", 8}};
  if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
  Id id = kNone;
  if (const auto number = std::ranges::find(numbers, name, &Type::name); number != numbers.end()) {
    id = keep(*number);
  } else if (name == "uint3") {
    const Id part = named("unsigned int");
    id = keep({.kind = Type::kStruct,
               .name = "uint3",
               .size = 12,
               .members = {{"x", part, 0}, {"y", part, 4}, {"z", part, 8}}});
  } else if (const auto own = std::ranges::find(types_, name, &Type::name); own != types_.end()) {
    id = own - types_.begin();
  } else {
    throw Error("no variable here has a type called `{}`", name);
  }
  return by_name_[std::string(name)] = id;
}

// Expressions could otherwise fill the memory with new ones.
void TypeTable::require_room() const {
  constexpr std::size_t kMostDerived = 20'000;
  if (derived_.size() + pitched_.size() > kMostDerived)
    throw Error("too many types have been made; record it again");
}

Id TypeTable::pointer_to(Id target) {
  require_room();
  const auto [entry, is_new] = derived_.try_emplace({target, 0});
  if (is_new)
    entry->second =
        keep({Type::kPointer, (*this)[target].name + "*", sizeof(std::uint64_t), target});
  return entry->second;
}

Id TypeTable::array_of(Id element, std::uint64_t count) {
  require_room();
  const auto [entry, is_new] = derived_.try_emplace({element, count});
  const Type& one = (*this)[element];
  if (is_new)
    entry->second = keep(
        {Type::kArray, fmt::format("{}[{}]", one.name, count), one.size * count, element, count});
  return entry->second;
}

Id TypeTable::rows_of(Id element, std::uint64_t width, std::uint64_t height, std::uint64_t pitch) {
  require_room();
  const auto [entry, is_new] = pitched_.try_emplace({element, width, height, pitch});
  if (!is_new) return entry->second;
  const std::string& name = (*this)[element].name;
  const Id row = keep({Type::kArray, fmt::format("{}[{}]", name, width), pitch, element, width});
  return entry->second = keep({Type::kArray, fmt::format("{}[{}][{}]", name, height, width),
                               pitch * height, row, height});
}

}  // namespace warpschool::debug
