// The named constants at the top level of a source file, which nvcc leaves out of its debug
// information: `constexpr` and `const` numbers, and enumerators.
//
// This is no compiler, and a wrong value is worse than none. So it gives up on a name whenever the
// name might mean something else.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool::debug {

struct LineRange {
  std::uint32_t first = 0;
  std::uint32_t last = UINT32_MAX;

  [[nodiscard]] bool has(std::uint32_t line) const { return first <= line && line <= last; }
};

struct Constant {
  std::string type;        // as TypeTable::named() takes it; empty for `auto`
  std::string expression;  // empty if it cannot be read
  bool is_enumerator = false;
  std::int64_t added = 0;  // an enumerator's distance from the last one that was given a value
  LineRange lines;         // from its definition to the end of the file, or of its #if's branch
  bool is_declared_again = false;
};

struct FileConstants {
  // Null if the file defines none of that name by that line. Throws an Error if it does, but the
  // name might mean something else there.
  [[nodiscard]] const Constant* find(const std::string& name, std::uint32_t line) const;

  std::map<std::string, Constant> by_name;  // an enumerator also as `Enum::name`
  // Where the members of a class or a namespace are seen, which another file may have declared.
  std::vector<LineRange> open_scopes;
};

FileConstants read_constants(std::string_view source);

}  // namespace warpschool::debug
