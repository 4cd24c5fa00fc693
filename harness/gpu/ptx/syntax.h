// PTX as it was written, before anything is given a meaning. The grammar is that of the PTX ISA
// manual's chapters "Syntax" and "Directives".
//
// Every string is a view of the module's text, which must outlive it. A module keeps each
// function's body as text: a program that includes Thrust holds thousands that never run.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/ptx/type.h"

namespace warpschool::sim::ptx {

enum class Space : std::uint8_t { kGeneric, kRegister, kParam, kLocal, kShared, kGlobal, kConst };

struct Operand {
  enum Kind : std::uint8_t {
    kName,     // name + value
    kInteger,  // value
    kFloat32,  // value holds its bits
    kFloat64,
    kAddress,  // [name + value], where the name may be empty
    kList,     // {items}, (items) or item|item
  };

  Kind kind = kName;
  std::string_view name;
  std::uint64_t value = 0;
  bool negated = false;
  // In an initialiser, 0xFF00(name) picks one byte of an address.
  std::uint64_t byte_mask = 0;
  std::vector<Operand> items;
};

struct Variable {
  std::string_view name;
  Space space = Space::kGlobal;
  Type type;
  std::uint64_t count = 1;  // of elements
  std::uint64_t alignment = 1;
  bool is_array = false;
  bool is_range = false;  // %r<9> declares %r0 to %r8
  bool is_extern = false;
  bool is_visible = false;  // to other modules
  bool is_managed = false;
  std::vector<Operand> initialiser;

  [[nodiscard]] std::uint64_t size() const { return count * type.bytes(); }
};

struct Location {
  std::uint64_t file = 0;
  std::uint64_t line = 0;
  std::uint64_t column = 0;

  auto operator<=>(const Location&) const = default;
};

struct Statement {
  std::string_view spelling;  // "ld.global.f32"
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  std::size_t scope = 0;
  std::vector<Location> locations;     // its own, then each place that it was inlined at
  std::vector<Location> passed;        // those named since the statement before
  std::optional<std::uint32_t> probe;  // never in a text: see vm/instrumentation.h
  std::uint32_t position = 0;          // in bytes, within its function's body
};

struct Scope {
  std::size_t parent = 0;
  std::vector<Variable> variables;
  std::map<std::string_view, std::size_t> labels;  // to the index of the next statement
  std::map<std::string_view, std::vector<std::string_view>> branch_tables;
};

struct Body {
  std::vector<Scope> scopes;  // the function's own comes first
  std::vector<Statement> statements;
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  bool is_visible = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint64_t max_threads = 0;                        // from __launch_bounds__; 0 if it has none
  std::optional<std::array<std::uint32_t, 3>> cluster;  // from __cluster_dims__
  std::string_view body;
};

struct Module {
  std::string_view text;
  bool is_debug = false;
  bool is_for_hopper = false;  // sm_90 or sm_90a
  std::vector<Variable> variables;
  std::vector<Function> functions;  // those that it defines
  std::map<std::uint64_t, std::string> files;
  std::map<std::string_view, std::string_view> sections;  // of debug information, by name
};

// Both throw Unsupported for text that they cannot read.
Module parse_module(std::string_view text);
Body parse_body(std::string_view text);

}  // namespace warpschool::sim::ptx
