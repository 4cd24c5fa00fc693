// A recording of a run: what the recorder writes and the debugger reads.
//
// The debugger never pauses a program. The program runs once, with every checker on, and the
// recorder lists each line that a warp starts and each value that it writes. Stepping, in either
// direction, is then a search in that list. This is an "omniscient debugger" (Bil Lewis, "Debugging
// Backwards in Time", 2003).
//
// The file is a list of events, each encoded by schema/codec.h after its length. The events of one
// kind are numbered from 0, and refer to one another by those numbers. A moment is a count of
// events: at moment m, the first m have happened.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "schema/card.h"

namespace warpschool::recording {

using Id = std::uint32_t;
using Moment = std::uint32_t;
using Lanes = std::uint32_t;  // a bit for each

inline constexpr Id kNone = ~Id{0};

// What the source says.

struct File {
  std::string path;
};

struct Line {
  Id file = kNone;  // none in a header of NVIDIA's
  std::uint32_t number = 0;

  bool operator==(const Line&) const = default;
};

struct Member {
  std::string name;
  Id type = kNone;
  std::uint64_t offset = 0;
  // Of a bit-field, counting from the least significant bit at `offset`.
  std::uint32_t first_bit = 0;
  std::uint32_t bits = 0;
};

struct Enumerator {
  std::string name;
  std::int64_t value = 0;
};

struct Type {
  enum Kind : std::uint8_t {
    kOpaque,
    kBool,
    kSigned,
    kUnsigned,
    kFloat,
    kBfloat,
    kEnum,
    kPointer,
    kReference,
    kArray,
    kStruct,
  };

  Kind kind = kOpaque;
  std::string name;
  std::uint64_t size = 0;
  Id target = kNone;        // what it points at, or is an array of
  std::uint64_t count = 0;  // 0 for an array of unknown length
  std::vector<Member> members;
  std::vector<Enumerator> enumerators;
};

// A variable that lives in registers is given eight bytes of its frame, from this offset on.
inline constexpr std::uint64_t kRegisterSlots = 1U << 24U;

struct Variable {
  enum Storage : std::uint8_t {
    kNowhere,
    kSlot,      // `place` is the offset in the frame
    kIndirect,  // likewise, but what is there is an address, to which `offset` is added
    kLocal,     // `place` counts from the activation's `locals`
    kShared,    // `place` is a number among the launch's shared variables
    kAddress,
  };

  std::string name;
  Id type = kNone;
  std::uint32_t line = 0;
  bool is_parameter = false;
  Storage storage = kNowhere;
  std::uint64_t place = 0;
  std::int64_t offset = 0;
};

// A file's variables, a function's, or those of a pair of braces. Its parent comes before it.
struct Scope {
  Id parent = kNone;
  std::string function;  // empty unless this is a function's outermost scope
  Line line;             // where that is declared
  bool is_inlined = false;
  Line called_at;  // if it is
  std::vector<Variable> variables;
};

// A place in the code at which a thread can be shown.
struct Point {
  Id scope = kNone;
  Line line;
  std::uint32_t column = 0;
};

// What happened.

struct SharedVariable {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

struct Launch {
  std::string kernel;
  Dim blocks;
  Dim threads;
  std::string arguments;
  std::vector<SharedVariable> shared;
  std::uint32_t test = 0;  // in a lesson, how many cases have ended
};

struct Block {
  Id launch = kNone;
  Dim position;
};

// All its threads have exited.
struct BlockEnd {
  Id block = kNone;
};

struct Warp {
  Id block = kNone;
  std::uint32_t index = 0;
};

// One call of one of the user's functions, by some lanes of a warp.
struct Activation {
  Id warp = kNone;
  Id caller = kNone;
  Id called_at = kNone;      // a point of the caller's
  std::uint32_t depth = 0;   // as an address in local memory has it
  std::uint64_t locals = 0;  // where its variables start in its frame
};

// These lanes are about to run the code at a point.
struct Step {
  Id activation = kNone;
  Id point = kNone;
  Lanes lanes = 0;
  Lanes arriving = 0;  // those for which it begins a line, or another turn of a loop in one line
};

// These lanes stop waiting now, or never will.
struct Wait {
  enum Kind : std::uint8_t { kBarrier, kCollective, kStuck };

  Kind kind = kBarrier;
  Id warp = kNone;
  Lanes lanes = 0;
};

// An allocation, which is all unset so far.
struct Buffer {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t pitch = 0;  // these two are 0 unless it is pitched
  std::uint64_t row_bytes = 0;
};

struct Release {
  Id buffer = kNone;
};

// Whose memory an address is in. Each lane has a frame's bytes to itself.
struct Memory {
  enum Kind : std::uint8_t { kGlobal, kShared, kFrame };

  Kind kind = kGlobal;
  Id owner = 0;  // a block or an activation

  auto operator<=>(const Memory&) const = default;
};

// Each lane has written one piece. All pieces are of one size, and in the order of the lanes.
struct Write {
  Memory memory;
  Id warp = kNone;  // none for the host, which counts as lane 0
  Lanes lanes = 0;
  Line line;
  std::uint64_t address = 0;  // of the first piece
  std::int64_t stride = 0;
  std::vector<std::uint64_t> addresses;  // in place of those two, if the pieces are scattered
  std::string bytes;
  std::vector<std::uint8_t> unset;  // a flag for each byte; empty if none is
  bool is_move = false;             // the compiler has only moved a variable to another register
  std::string host_call;            // such as "cudaMemcpy"; empty for the host's own stores

  [[nodiscard]] std::uint64_t address_of(std::size_t piece) const {
    return addresses.empty() ? address + piece * stride : addresses[piece];
  }
};

// One thread, just before an access that a finding is about.
struct Mark {
  Id warp = kNone;
  std::uint32_t lane = 0;
  Moment moment = 0;
};

// The recording has reached its limit, and the rest of the run is not in it.
struct Full {};

using Event = std::variant<File, Type, Scope, Point, Launch, Block, BlockEnd, Warp, Activation,
                           Step, Wait, Buffer, Release, Write, Mark, Full>;

}  // namespace warpschool::recording
