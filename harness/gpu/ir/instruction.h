// The intermediate representation: a function's PTX, with every name and modifier resolved.
//
// An instruction is an opcode, typed operands and typed modifiers. No text is left in it.
//
// A register is a row of 32 values, one a lane, so an instruction runs over a whole warp in one
// loop. Constants are rows too, in a bank of their own, so no handler tells the two apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/ir/forms.h"
#include "gpu/ir/lanes.h"
#include "gpu/ir/opcode.h"
#include "gpu/ptx/syntax.h"
#include "gpu/ptx/type.h"
#include "schema/source_kind.h"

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

// The threads among which an operation synchronises: PTX's .cta, .cluster, .gpu and .sys.
enum class Scope : std::uint8_t { kBlock, kCluster, kDevice, kSystem };

// How a memory access or a barrier takes part in synchronisation.
struct Ordering {
  bool atomic : 1 = false;
  bool is_volatile : 1 = false;
  bool releases : 1 = false;
  bool acquires : 1 = false;
  bool tolerates_stale : 1 = false;  // compare-and-swap, min and the like, which follow a peek
  bool tests_flag : 1 = false;       // a load whose value is compared
  bool convergent : 1 = false;       // a barrier that all its threads must reach at one place
  bool is_read_only : 1 = false;     // through a cache that no store of this launch updates
  Scope scope = Scope::kDevice;
};

// An index into the program's source lines. 0 is no line of the user's.
using SiteId = std::uint32_t;

inline constexpr unsigned kLargestAccess = 16;  // in bytes

// Runs an instruction for the active lanes of a warp.
using Handler = void (*)(Step&, const Instruction&);
// One lane's result of a computing instruction. Inputs arrive extended to 64 bits by their types.
using LaneFunction = std::uint64_t (*)(const Instruction&, const std::uint64_t* in);

// Where an operand's row is, in a form that takes no look-up: the address of a constant, or else
// the complement of a register's offset in its frame.
enum class RowLocator : std::intptr_t {};

struct Instruction {
  Opcode opcode = Opcode::kUnsupported;
  Type type;
  Operand guard;
  bool guarded = false;
  std::uint8_t results = 0;

  // Found by the passes.
  bool is_join_point = false;  // lanes that diverged may meet here
  bool returns_early = false;  // the branch of a `return` statement
  std::uint32_t priority = 0;  // for reconvergence: lanes at a lower number run first
  bool is_result_read = false;
  bool is_plain = false;  // it has no guard, and the next instruction follows it

  Rounding rounding = Rounding::kNearestEven;
  bool flush_subnormals = false;
  bool saturate = false;  // .sat, or a shift's .clamp
  bool relu = false;
  bool is_approximate = false;  // it is as exact here, and quicker on a GPU
  Form form;

  SiteId site = 0;
  std::uint32_t position = 0;  // of its statement, in bytes from the start of Code::text
  SourceKind source = SourceKind::kSystem;
  bool is_generators = false;  // it comes from the headers of cuRAND

  // For an access to memory.
  ptx::Space space = ptx::Space::kGeneric;
  std::uint8_t size = 0;  // in bytes for each lane, where the type does not give it
  Ordering ordering;
  std::uint64_t offset = 0;  // from its base address

  std::vector<Operand> operands;  // results first
  std::vector<std::uint32_t> targets;

  // Its meaning, which the machine looks up once, before it runs the code.
  Handler run = nullptr;
  LaneFunction evaluate = nullptr;
  std::array<RowLocator, 4> rows{};  // of its first operands

  [[nodiscard]] Flow flow() const { return properties(opcode).flow; }
  [[nodiscard]] bool has(Trait trait) const { return has_trait(opcode, trait); }
  [[nodiscard]] bool falls_through() const { return guarded || !has(kEndsPath); }
  [[nodiscard]] const Operand& input(std::size_t i) const { return operands[results + i]; }
  [[nodiscard]] std::size_t inputs() const { return operands.size() - results; }
  [[nodiscard]] bool is_atomic_update() const {
    return opcode >= Opcode::kAtomAdd && opcode <= Opcode::kAtomExch;
  }
  [[nodiscard]] bool is_async_copy() const {
    return opcode == Opcode::kCpAsyncCa || opcode == Opcode::kCpAsyncCg;
  }
  [[nodiscard]] bool is_on_mbarrier() const {
    return opcode >= Opcode::kMbarrierInit && opcode <= Opcode::kMbarrierParity;
  }
  // The base of its address, if it is a load, a store or an atomic. Otherwise null.
  [[nodiscard]] const Operand* address() const {
    if (opcode == Opcode::kLd || opcode == Opcode::kSt) return &operands.back();
    return is_atomic_update() ? &input(0) : nullptr;
  }

  template <class Index>
  [[nodiscard]] std::uint32_t index() const {
    return static_cast<std::uint32_t>(std::get<Index>(form));
  }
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
  std::uint32_t builtin = 0;   // then the Linkage's number for it
  std::vector<Slot> results;
  std::vector<Slot> arguments;
};

struct LocalObject {
  std::uint32_t start = 0;
  std::uint32_t end = 0;
};

struct Code {
  std::string_view text;  // its body, within the PTX of its module
  std::vector<Instruction> instructions;
  // Of a kernel: those whose results are the same in every thread of a launch. They run when a
  // frame is first used in a launch, and their registers then keep their values.
  std::vector<Instruction> prologue;
  SourceKind source = SourceKind::kSystem;
  SiteId site = 0;
  ArgumentSet written;  // what its own stores and atomics to global memory go through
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
  std::uint64_t dynamic_shared_alignment = 1;

  [[nodiscard]] std::uint64_t constant(const Operand& operand) const {
    const PerLane<std::uint32_t>& words = constants[operand.row].words;
    return words[0] | (operand.width == Operand::kWide ? std::uint64_t{words[1]} << 32U : 0);
  }
  [[nodiscard]] const CallSite& call_at(const Instruction& instruction) const {
    return calls[instruction.index<CallIndex>()];
  }
};

}  // namespace warpschool::sim
