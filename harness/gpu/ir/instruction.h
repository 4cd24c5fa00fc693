// Decoded code: what is left of PTX once every name and modifier has been looked at, once.
//
// A register is a row of 32 values, one a lane, so an instruction runs over a whole warp in one
// loop. Constants are rows too, in a bank of their own, so no handler tells the two apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/ir/lanes.h"
#include "gpu/ptx/syntax.h"
#include "gpu/ptx/type.h"
#include "protocol/source_kind.h"
#include "sim/exec/definedness.h"

namespace warpschool::sim {

struct Function;
struct Instruction;
struct Step;

// A 64-bit register takes two rows. A predicate is a Mask in the first word of one.
struct alignas(64) Row {
  PerLane<std::uint32_t> words;
};

struct Operand {
  enum Bank : std::uint8_t { kRegisters, kConstants };
  enum Width : std::uint8_t { kMask = 0, kNarrow = 4, kWide = 8 };

  std::uint32_t row = 0;
  Bank bank = kRegisters;
  Width width = kNarrow;
  bool negated = false;
  Type type;  // how this instruction reads or writes it
};

enum class Rounding : std::uint8_t { kNearestEven, kNearestAway, kZero, kDown, kUp };

// The threads among which an operation synchronises: PTX's .cta, .cluster, .gpu and .sys. The
// decoder refuses .cluster, as no launch has clusters.
enum class Scope : std::uint8_t { kBlock, kCluster, kDevice, kSystem };

// How a memory access or a barrier takes part in synchronisation.
struct Ordering {
  bool atomic = false;
  bool is_volatile = false;
  bool releases = false;
  bool tolerates_stale = false;  // compare-and-swap, min and the like, which follow a plain peek
  bool tests_flag = false;       // a load whose value is compared
  bool convergent = false;       // a barrier that all its threads must reach at one place
  Scope scope = Scope::kDevice;
};

using Handler = void (*)(Step&, const Instruction&);
// One lane of an instruction with one result. Inputs arrive extended to 64 bits by their types.
using Scalar = std::uint64_t (*)(const Instruction&, const std::uint64_t* in);

struct Instruction {
  enum Flow : std::uint8_t {
    kCompute,  // has a Scalar, and its result is as defined as its inputs
    kEffect,   // sees to definedness itself
    kBranch,
    kControl,  // moves or stops its split itself
  };

  Handler run = nullptr;
  std::vector<Operand> operands;  // results first
  Operand guard;
  bool guarded = false;
  Flow flow = kEffect;
  std::uint8_t results = 0;
  bool is_join_point = false;  // lanes that diverged may meet here
  bool ends_path = false;      // nothing runs after it
  bool returns_early = false;  // the branch of a `return` statement
  std::uint32_t priority = 0;  // for reconvergence: lanes at a lower number run first
  std::vector<std::uint32_t> targets;

  Scalar scalar = nullptr;
  bool moves_bits = false;  // copies or masks bytes without computing on them
  bool is_copy = false;
  bool compares = false;
  Type type;
  Rounding rounding = Rounding::kNearestEven;
  bool flush_subnormals = false;
  bool saturate = false;
  bool relu = false;
  std::uint32_t variant = 0;  // whatever else its handler tells apart

  ptx::Space space = ptx::Space::kGeneric;
  std::uint64_t offset = 0;
  Ordering ordering;
  bool in_pieces = false;  // its accesses are parts of a Request

  SiteId site = 0;
  SourceKind source = SourceKind::kSystem;
  std::string_view spelling;

  [[nodiscard]] const Operand& input(std::size_t i) const { return operands[results + i]; }
  [[nodiscard]] std::size_t inputs() const { return operands.size() - results; }
};

// Where a parameter lives: a scalar in a register, anything else in the frame's local memory.
struct Slot {
  bool in_register = false;
  Operand reg;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

struct CallSite {
  std::string_view name;       // empty for a call through a pointer
  Function* callee = nullptr;  // null if the program does not define it
  std::vector<Slot> results;
  std::vector<Slot> arguments;
};

struct LocalObject {
  std::uint32_t start = 0;
  std::uint32_t end = 0;
};

struct Code {
  std::vector<Instruction> instructions;
  std::vector<Row> constants;
  std::uint32_t register_rows = 0;
  std::uint32_t local_size = 0;  // a thread's, in bytes
  std::vector<LocalObject> local_objects;
  std::vector<Slot> results;
  std::vector<Slot> parameters;
  std::vector<CallSite> calls;
  std::vector<std::string> unsupported;  // what each instruction that cannot run lacks
  std::vector<Operand> unset_registers;  // read on some path before they are written
  std::vector<std::uint32_t> shared_variables;
  std::vector<std::string_view> dynamic_shared_names;
};

}  // namespace warpschool::sim
