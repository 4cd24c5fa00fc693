// What ptxas makes of each function of a program's optimised build, by its mangled name. PTX does
// not say, so the device asks its parent process, and only if the answer could matter.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

// One instruction of machine code (SASS), in as much detail as the timing model needs.
struct MachineInstruction {
  enum Kind : std::uint8_t {
    kOther,  // it takes a turn to issue, and no pipe that is ever short
    kMove,
    kInteger,   // or a comparison, or logic: the pipe that Nsight Compute calls ALU
    kMultiply,  // of integers
    kWideMultiply,
    kFp32,  // or a pair of halves
    kFp64,
    kSpecial,
    kWideConversion,
    kGlobalAccess,
    kSharedAccess,
    kLocalLoad,
    kLocalStore,
    kCollective,  // a barrier or a shuffle
    // The rest end a basic block.
    kBranch,
    kBranchIfDiverged,  // to a slow way of doing the shuffle or vote that follows
    kCall,
    kLeave,  // an exit, a return, or a jump through a table
  };

  Kind kind = kOther;
  bool is_guarded = false;
  std::uint16_t opcode = 0;
  std::uint8_t words = 1;    // that a local access moves for each lane
  std::uint32_t line = 0;    // of the PTX that it was made from: see from_version()
  std::uint32_t target = 0;  // of a branch or a call, as an index among the function's
};

struct FunctionResources {
  std::uint32_t registers = 0;  // of a kernel
  std::uint32_t stack_bytes = 0;
  std::uint32_t spill_bytes = 0;
  std::vector<MachineInstruction> machine_code;  // a kernel's includes the functions that it calls
  std::size_t module = 0;                        // fingerprint_of_ptx() of the text with its lines
};

// Where several modules define a name, the entry for it has the greatest needs of any of them, and
// each but the first has its own under name_in_module().
using Resources = std::map<std::string, FunctionResources>;

inline std::string name_in_module(std::string_view name, std::size_t module) {
  return std::string(name) + " in " + std::to_string(module);
}

// The part of a module that ptxas is given. Its lines are counted from 1.
inline std::string_view from_version(std::string_view ptx) {
  ptx.remove_prefix(std::min(ptx.find("\n.version "), ptx.size()));
  return ptx.substr(0, ptx.find('\0'));
}

inline std::size_t fingerprint_of_ptx(std::string_view ptx) {
  return std::hash<std::string_view>{}(from_version(ptx));
}

}  // namespace warpschool
