// The functions that device code may call without defining: printf, assert, malloc, launches.
#pragma once

#include <cstdint>
#include <string>

#include "gpu/vm/step.h"

namespace warpschool::sim {

// One thread's call of a builtin.
class BuiltinCall {
 public:
  BuiltinCall(Step& step, const Instruction& instruction, unsigned lane);

  // The argument's bytes from `offset` on, at most eight of them.
  [[nodiscard]] std::uint64_t argument(std::size_t i, unsigned offset = 0) const;
  std::uint64_t read(std::uint64_t address, unsigned size);
  void write(std::uint64_t address, unsigned size, std::uint64_t value);
  std::string read_string(std::uint64_t address);
  // Tells the observers of a mistake at this call.
  void report(Abort abort) const;

  [[nodiscard]] Place place() const { return step_.place(instruction_); }
  [[nodiscard]] const Step& step() const { return step_; }

 private:
  Step step_;
  const Instruction& instruction_;
  unsigned lane_;
};

struct Builtin {
  std::string_view name;
  std::uint64_t (*run)(BuiltinCall& call);
};

std::span<const Builtin> device_library();
std::span<const Builtin> device_runtime();

// Returns the address, or 0 if the heap is full.
std::uint64_t heap_allocate(BuiltinCall& call, std::uint64_t size);
std::uint64_t device_free(BuiltinCall& call);

// vprintf(format, arguments). Returns the number of arguments that it used.
std::uint64_t device_printf(BuiltinCall& call);

}  // namespace warpschool::sim
