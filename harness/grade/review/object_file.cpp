// Symbols and data come from its ELF sections, and kernels from the PTX that it embeds.
#include "grade/review/object_file.h"

#include <cctype>
#include <utility>

#include "os/elf.h"
#include "os/hash.h"
#include "os/text.h"
#include "toolchain/ptxas.h"

namespace warpschool {
namespace {

void read_sections(std::string_view bytes, ObjectFile& object) {
  constexpr std::size_t kLongestName = 200;
  const std::vector<elf::Section> sections = elf::sections_of(bytes, kLongestName);
  for (const elf::Section& section : sections) {
    if (section.header.sh_type == SHT_PROGBITS &&
        (section.name.starts_with(".rodata") || section.name.starts_with(".data"))) {
      object.constants += section.content;
    }
    if (section.header.sh_type != SHT_SYMTAB) continue;
    const std::string_view names = elf::linked_content(sections, section);
    for (std::size_t at = 0; at < section.content.size(); at += sizeof(Elf64_Sym)) {
      const auto symbol = elf::record_at<Elf64_Sym>(section.content, at);
      if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
      (symbol.st_shndx == SHN_UNDEF ? object.needed : object.defined)
          .emplace(elf::string_at(names, symbol.st_name, kLongestName));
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
