// Reads the table that says which line each address of machine code was made from.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpschool {

// It holds until the next row's address.
struct LineRow {
  std::uint64_t address = 0;
  std::uint32_t line = 0;
};

// The rows of one function.
struct LineSequence {
  std::size_t relocated_at = 0;  // the offset in the section at which its function is named
  std::vector<LineRow> rows;
};

// What is damaged is left out.
std::vector<LineSequence> read_line_table(std::string_view section);

}  // namespace warpschool
