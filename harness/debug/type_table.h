// The types of a recording, and those that an expression makes from them.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <string_view>

#include "debug/history.h"

namespace warpschool::debug {

class TypeTable {
 public:
  // The recording's own come first.
  void add(Type type) { types_.push_back(std::move(type)); }

  // An unknown number stands for void.
  const Type& operator[](Id id) const;

  // One of C's numbers or `uint3`, or else a type of the program's. Throws an Error.
  Id named(std::string_view name);
  Id pointer_to(Id target);
  Id array_of(Id element, std::uint64_t count);
  // An array of `height` arrays of `width` elements, each padded to `pitch` bytes.
  Id rows_of(Id element, std::uint64_t width, std::uint64_t height, std::uint64_t pitch);

 private:
  void require_room() const;
  Id keep(Type type);

  std::deque<Type> types_;
  std::map<std::string, Id, std::less<>> by_name_;
  std::map<std::pair<Id, std::uint64_t>, Id> derived_;  // with a count of 0 for a pointer
  std::map<std::array<std::uint64_t, 4>, Id> pitched_;
};

}  // namespace warpschool::debug
