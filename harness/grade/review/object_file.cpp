// The layout is that of elf(5). An answer can have the assembler write anything, so every offset is
// checked.
#include "grade/review/object_file.h"

#include <elf.h>

#include <cctype>
#include <cstring>
#include <utility>

#include "os/hash.h"
#include "os/text.h"
#include "toolchain/ptxas.h"

namespace warpschool {
namespace {

std::string_view part_of(std::string_view bytes, std::size_t offset, std::size_t size) {
  return offset > bytes.size() ? "" : bytes.substr(offset, size);
}

// All zeros if it does not lie within the bytes.
template <class Record>
Record record_at(std::string_view bytes, std::size_t offset) {
  Record record{};
  const std::string_view part = part_of(bytes, offset, sizeof record);
  if (part.size() == sizeof record) std::memcpy(&record, part.data(), sizeof record);
  return record;
}

std::string string_at(std::string_view table, std::size_t offset) {
  constexpr std::size_t kLongestName = 200;
  const std::string_view rest = part_of(table, offset, kLongestName);
  return std::string(rest.substr(0, rest.find('\0')));
}

void read_sections(std::string_view bytes, ObjectFile& object) {
  const auto header = record_at<Elf64_Ehdr>(bytes, 0);
  const auto section = [&](std::size_t index) {
    return record_at<Elf64_Shdr>(bytes, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto content = [&](std::size_t index) {
    return part_of(bytes, section(index).sh_offset, section(index).sh_size);
  };
  // Numbers that do not fit the header are in the first section's.
  const std::size_t count = header.e_shnum != 0 ? header.e_shnum : section(0).sh_size;
  const std::string_view names =
      content(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : section(0).sh_link);
  for (std::size_t index = 0; index < std::min(count, bytes.size() / sizeof(Elf64_Shdr)); ++index) {
    const std::string name = string_at(names, section(index).sh_name);
    if (section(index).sh_type == SHT_PROGBITS &&
        (name.starts_with(".rodata") || name.starts_with(".data"))) {
      object.constants += content(index);
    }
    if (section(index).sh_type != SHT_SYMTAB) continue;
    for (std::size_t at = 0; at < content(index).size(); at += sizeof(Elf64_Sym)) {
      const auto symbol = record_at<Elf64_Sym>(content(index), at);
      if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
      (symbol.st_shndx == SHN_UNDEF ? object.needed : object.defined)
          .insert(string_at(content(section(index).sh_link), symbol.st_name));
    }
  }
}

// The opcode, with the operands that are numbers or special registers. Empty for what is no
// instruction, and for the moves and jumps of which debug code has one more for each variable or
// brace.
std::string essence_of(std::string_view line) {
  line = trim(line.substr(0, line.find("//")));
  if (line.starts_with('@')) line = trim(line.substr(std::min(line.find(' '), line.size())));
  const std::size_t gap = line.find_first_of(" \t;");
  const std::string opcode(line.substr(0, gap));
  if (!line.ends_with(';') || std::isalpha(static_cast<unsigned char>(line[0])) == 0) return "";
  std::string operands;
  for (const std::string& part : split(line.substr(gap), ',')) {
    const std::string_view operand = trim(part);
    if (operand.empty()) continue;
    const bool is_special = operand.starts_with('%') && contains(operand, ".");
    if (is_special || std::isdigit(static_cast<unsigned char>(operand[0])) != 0)
      operands += operand;
  }
  if (opcode == "bra.uni" || (opcode.starts_with("mov.") && operands.empty())) return "";
  return opcode + " " + operands + "\n";
}

void read_kernels(std::string_view ptx, ObjectFile& object) {
  std::string instructions;
  for (const std::string& line : split(ptx, '\n')) {
    if (!line.starts_with('}')) {
      instructions += essence_of(line);
    } else if (!instructions.empty()) {
      object.kernels.insert(content_hash(std::exchange(instructions, "")));
    }
  }
}

}  // namespace

ObjectFile read_object_file(std::string_view bytes) {
  ObjectFile object;
  if (bytes.starts_with(ELFMAG)) read_sections(bytes, object);
  for (const std::string& ptx : embedded_ptx(bytes)) read_kernels(ptx, object);
  return object;
}

}  // namespace warpschool
