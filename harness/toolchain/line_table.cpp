// The table is a program for a small state machine: DWARF 2, section 6.2. ptxas writes one under a
// section name of its own, which the libraries that read DWARF do not look for.
#include "toolchain/line_table.h"

#include "os/elf.h"

namespace warpschool {
namespace {

enum StandardOpcode : std::uint8_t {
  kExtended = 0,
  kCopyRow = 1,
  kAdvancePc = 2,
  kAdvanceLine = 3,
  kConstAddPc = 8,
  kFixedAdvancePc = 9,
};
constexpr std::uint8_t kSetAddress = 2;  // an extended opcode

struct TableCursor {
  template <class Number>
  Number fixed() {
    at += sizeof(Number);
    return elf::record_at<Number>(bytes, at - sizeof(Number));
  }

  // LEB128 has seven bits in a byte, the lowest first.
  std::uint64_t variable(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 63; shift += 7) {
      const std::uint64_t byte = fixed<std::uint8_t>();
      value |= (byte & 0x7fU) << shift;
      if (byte >= 0x80) continue;
      return is_signed && byte >= 0x40 ? value | UINT64_MAX << (shift + 7) : value;
    }
    return value;
  }

  std::string_view bytes;
  std::size_t at = 0;
};

// From just after a unit's length, to the end of the cursor's bytes.
void read_line_program(TableCursor unit, std::vector<LineSequence>& sequences) {
  constexpr int kNewestVersion = 3;
  if (unit.fixed<std::uint16_t>() > kNewestVersion) return;
  const std::size_t header_length = unit.fixed<std::uint32_t>();
  const std::size_t program_start = unit.at + header_length;
  const std::uint64_t address_step = unit.fixed<std::uint8_t>();
  unit.fixed<std::uint8_t>();  // default_is_stmt
  const auto line_base = unit.fixed<std::int8_t>();
  const unsigned line_range = unit.fixed<std::uint8_t>();
  const unsigned opcode_base = unit.fixed<std::uint8_t>();
  const std::string_view operand_counts = elf::part_of(unit.bytes, unit.at, opcode_base);
  if (line_range == 0) return;

  LineRow row;
  const auto add_row = [&] {
    if (!sequences.empty()) sequences.back().rows.push_back(row);
  };
  for (unit.at = program_start; unit.at < unit.bytes.size();) {
    const unsigned opcode = unit.fixed<std::uint8_t>();
    if (opcode >= opcode_base) {
      row.address += (opcode - opcode_base) / line_range * address_step;
      row.line += line_base + (opcode - opcode_base) % line_range;
      add_row();
    } else if (opcode == kExtended) {
      const std::size_t length = std::min<std::uint64_t>(unit.variable(), unit.bytes.size());
      const std::size_t end = unit.at + length;
      if (unit.fixed<std::uint8_t>() == kSetAddress) {
        sequences.push_back({unit.at});
        row = {unit.fixed<std::uint64_t>(), 1};
      }
      unit.at = end;
    } else if (opcode == kCopyRow) {
      add_row();
    } else if (opcode == kAdvancePc) {
      row.address += unit.variable() * address_step;
    } else if (opcode == kAdvanceLine) {
      row.line += unit.variable(true);
    } else if (opcode == kConstAddPc) {
      row.address += (UINT8_MAX - opcode_base) / line_range * address_step;
    } else if (opcode == kFixedAdvancePc) {
      row.address += unit.fixed<std::uint16_t>();
    } else {
      for (int n = elf::record_at<std::uint8_t>(operand_counts, opcode - 1); n > 0; --n)
        unit.variable();
    }
  }
}

}  // namespace

std::vector<LineSequence> read_line_table(std::string_view section) {
  std::vector<LineSequence> sequences;
  for (TableCursor cursor{section}; cursor.at < section.size();) {
    const std::size_t length = cursor.fixed<std::uint32_t>();
    read_line_program({section.substr(0, cursor.at + length), cursor.at}, sequences);
    cursor.at += length;
  }
  return sequences;
}

}  // namespace warpschool
