// What the picture beside a finding is drawn from. report/pictures/ has a file for each kind.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "schema/reasons.h"
#include "schema/site.h"

namespace warpschool {
namespace diagram {

using Number = std::int64_t;

struct Memory {
  std::optional<MemoryKind> kind;  // none: pageable host memory, which lies in `region`
  HostRegion region = HostRegion::kOther;
  Number size = 0;  // 0 if it is not known
  Number pitch = 0;
  Number row_bytes = 0;
  std::string name;
  Site made_at;
};

// Where `count` runs of `width` bytes, whose starts are `step` apart, fell in pitched memory.
struct Rows {
  enum Action : std::uint8_t { kRead, kWrite, kCall };

  Action action = kRead;
  Number offset = 0;
  Number width = 0;
  Number count = 1;
  Number step = 0;
  Memory memory;
};

// How a block's dynamic shared memory is divided, and where one access fell in it.
struct SharedLayout {
  // The bytes that one line stores to, or fails to reach, with values of one width.
  struct Part {
    Site site;
    Number start = 0;
    Number end = 0;
    Number width = 0;
  };

  Number size = 0;
  Number offset = 0;
  Number width = 0;
  std::vector<Part> parts;
};

struct Pointer {
  // Where the pointer itself is. The first three are on the host.
  enum Holder : std::uint8_t {
    kHostCode,
    kCallSource,
    kCallDestination,
    kKernelCode,
    kArgument,
    kMemory,
  };

  Holder holder = kHostCode;
  std::size_t index = 0;              // of that argument, or in Pointers::memories
  std::optional<Number> offset;       // within that argument or memory
  std::optional<std::size_t> target;  // in Pointers::memories; none: it is null
  bool is_culprit = false;
};

// A pointer that cannot be followed, among the others and the memory that they point at.
struct Pointers {
  std::string kernel;
  std::vector<Pointer> pointers;
  std::vector<Memory> memories;
};

// Which values of an output are right. Where they are many, a cell stands for a tile of them.
struct ResultMap {
  std::string name;
  bool is_flat = false;  // it has one extent, and is wrapped into rows
  std::size_t count = 0;
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t columns = 0;
  std::size_t tile_width = 0;
  std::size_t tile_height = 0;
  std::string cells;  // row by row, each tile's worst: `.` right, `?` unwritten, `X` wrong
};

struct ResultMaps {
  ResultMap for_terminal;
  ResultMap for_page;
};

}  // namespace diagram

// Only the judge, which has both outputs, makes the last.
using Diagram = std::variant<std::monostate, diagram::Rows, diagram::SharedLayout,
                             diagram::Pointers, diagram::ResultMaps>;

}  // namespace warpschool
