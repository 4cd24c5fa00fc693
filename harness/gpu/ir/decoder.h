// Turns statements into instructions.
//
// Each opcode has one function in ops/, which takes the modifiers that it understands and emits
// one or more instructions. A modifier that nobody took makes the statement unsupported, so none
// is ever ignored by accident. An unsupported statement only matters if it is reached.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpu/ir/instruction.h"
#include "gpu/ir/names.h"
#include "sim/exec/program.h"

namespace warpschool::sim {

class Decoder;

// Several functions may share an opcode, as integer and float `add` do. Each accepts by type.
struct Opcode {
  enum Accepts : std::uint8_t { kAnything, kIntegers, kFloats };

  std::string_view name;
  void (*decode)(Decoder&);
  Accepts accepts = kAnything;
};
using Opcodes = std::vector<Opcode>;

Code decode(Program& program, const Function& function);

// A literal's bits, as a value of `type`.
std::uint64_t constant_bits(const ptx::Operand& literal, Type type);

class Decoder {
 public:
  Decoder(Program& program, const Function& function, const ptx::Body& body, Code& code);

  void decode(const ptx::Statement& statement);

  [[nodiscard]] std::string_view opcode() const { return opcode_; }
  [[nodiscard]] bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  // The position in `modifiers` of the one that was taken.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> modifiers);
  unsigned need_one_of(std::initializer_list<std::string_view> modifiers);
  // Takes every modifier that starts with `prefix`, and returns the last.
  std::string_view take_prefixed(std::string_view prefix);
  std::optional<Type> take_type();
  Type need_type();
  ptx::Space take_space();
  [[noreturn]] void refuse() const;

  [[nodiscard]] std::size_t count() const { return statement_->operands.size(); }
  [[nodiscard]] const ptx::Operand& syntax(std::size_t i) const;
  // Operand `i` as a list, whether or not it was written as one.
  [[nodiscard]] std::vector<ptx::Operand> items(std::size_t i) const;
  Operand in(const ptx::Operand& operand, Type type);
  Operand in(std::size_t i, Type type) { return in(syntax(i), type); }
  Operand out(const ptx::Operand& operand, Type type);
  Operand out(std::size_t i, Type type) { return out(syntax(i), type); }
  std::vector<Operand> ins(std::size_t i, Type type);
  std::vector<Operand> outs(std::size_t i, Type type);
  const Binding* binding(std::string_view name) { return names_.find(statement_->scope, name); }
  [[nodiscard]] std::uint32_t label(std::size_t i) const;
  [[nodiscard]] std::vector<std::uint32_t> branch_table(std::size_t i) const;

  // The register or constant that an address operand's offset is added to.
  Operand address_base(std::size_t i, ptx::Space space);
  // The local variable that `name` is, or that a debug build's stack pointer points at.
  std::optional<Slot> frame_variable(std::string_view name);
  // The address of the bytes [start, end) of the frame.
  Operand local_address(std::uint32_t start, std::uint32_t end);

  // The reference lasts until the next instruction is emitted.
  Instruction& emit(Handler handler, const std::vector<Operand>& results,
                    const std::vector<Operand>& inputs);
  Instruction& emit_control(Handler handler, const std::vector<Operand>& results,
                            const std::vector<Operand>& inputs);
  Instruction& compute(Scalar scalar, Type type, const Operand& result,
                       const std::vector<Operand>& inputs);
  // The usual shape: a result and `inputs` inputs, all of `type`.
  Instruction& compute_alike(Scalar scalar, Type type, std::size_t inputs);
  void copy(const Operand& to, const Operand& from);

  Names& names() { return names_; }
  Code& code() { return code_; }
  // The carry flag of `add.cc` and its kin.
  Operand carry();
  Function* find_function(std::string_view name);
  [[nodiscard]] bool is_debug() const { return module_.syntax.is_debug; }

 private:
  void begin(const ptx::Statement& statement);
  void locate(const ptx::Statement& statement);
  void dispatch();

  Program& program_;
  const Module& module_;
  Code& code_;
  Names names_;
  const ptx::Statement* statement_ = nullptr;
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
  Instruction pattern_;  // what the instructions of this statement have in common
  SiteId last_user_site_ = 0;
  std::optional<Operand> carry_;
  std::string_view depot_;  // the array in which nvcc keeps all of a function's local variables
};

}  // namespace warpschool::sim
