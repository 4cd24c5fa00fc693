// A cubin is an ELF file with a section of code for each kernel, and a table of the line of PTX
// that each address was made from.
//
// An instruction is 128 bits (Jia and others, "Dissecting the NVIDIA Volta GPU architecture via
// microbenchmarking", 2018). NVIDIA does not publish the encoding. The numbers here were read from
// `nvdisasm -hex` for sm_80 and sm_90, and the pipes agree with Nsight Compute's counts on an H100.
#include "toolchain/cubin.h"

#include "os/elf.h"
#include "toolchain/line_table.h"

namespace warpschool {
namespace {

constexpr std::size_t kInstructionBytes = 16;
constexpr std::string_view kCodePrefix = ".text.";

struct Encoding {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  // A field must lie within one half.
  [[nodiscard]] std::uint64_t bits(unsigned first, unsigned count) const {
    return ((first < 64 ? low : high) >> first % 64) & ((std::uint64_t{1} << count) - 1);
  }
};

struct OpcodeRange {
  std::uint16_t first;
  std::uint16_t last;
  MachineInstruction::Kind kind;
};

// The first row that holds an opcode applies.
constexpr OpcodeRange kOpcodeRanges[] = {
    {0x002, 0x002, MachineInstruction::kMove},            // MOV
    {0x003, 0x01f, MachineInstruction::kInteger},         // SEL, FSETP, ISETP, IADD3, LOP3, SHF...
    {0x020, 0x023, MachineInstruction::kFp32},            // FMUL, FADD, FFMA
    {0x025, 0x025, MachineInstruction::kWideMultiply},    // IMAD.WIDE
    {0x027, 0x027, MachineInstruction::kWideMultiply},    // IMAD.HI
    {0x024, 0x026, MachineInstruction::kMultiply},        // IMAD, IDP
    {0x028, 0x02b, MachineInstruction::kFp64},            // DMUL, DADD, DSETP, DFMA
    {0x030, 0x035, MachineInstruction::kFp32},            // HADD2, HFMA2...
    {0x036, 0x036, MachineInstruction::kMultiply},        // VIADD
    {0x038, 0x039, MachineInstruction::kInteger},         // I2I, I2IP
    {0x03b, 0x03b, MachineInstruction::kSharedAccess},    // LDSM
    {0x03e, 0x03e, MachineInstruction::kInteger},         // F2FP
    {0x040, 0x040, MachineInstruction::kInteger},         // HMNMX2
    {0x045, 0x048, MachineInstruction::kInteger},         // I2FP, VIADDMNMX, VIMNMX
    {0x100, 0x109, MachineInstruction::kSpecial},         // FLO, F2I, I2F, MUFU, POPC...
    {0x110, 0x113, MachineInstruction::kWideConversion},  // F2F, F2I, I2F and FRND, of 64 bits
    {0x11d, 0x11d, MachineInstruction::kCollective},      // BAR
    {0x144, 0x144, MachineInstruction::kCall},            // CALL.REL
    {0x147, 0x147, MachineInstruction::kBranch},          // BRA
    {0x149, 0x149, MachineInstruction::kLeave},           // BRX
    {0x14d, 0x14d, MachineInstruction::kLeave},           // EXIT
    {0x150, 0x150, MachineInstruction::kLeave},           // RET
    {0x180, 0x181, MachineInstruction::kGlobalAccess},    // LD, LDG
    {0x183, 0x183, MachineInstruction::kLocalLoad},       // LDL
    {0x184, 0x184, MachineInstruction::kSharedAccess},    // LDS
    {0x185, 0x186, MachineInstruction::kGlobalAccess},    // ST, STG
    {0x187, 0x187, MachineInstruction::kLocalStore},      // STL
    {0x188, 0x188, MachineInstruction::kSharedAccess},    // STS
    {0x189, 0x189, MachineInstruction::kCollective},      // SHFL
    {0x1ae, 0x1ae, MachineInstruction::kGlobalAccess},    // LDGSTS
};

MachineInstruction::Kind kind_of_opcode(std::uint16_t opcode) {
  for (const OpcodeRange& range : kOpcodeRanges) {
    if (opcode >= range.first && opcode <= range.last) return range.kind;
  }
  return MachineInstruction::kOther;
}

// In instructions, from the one that follows. It is encoded in words, and Hopper keeps the lowest
// eight bits apart.
std::int64_t branch_distance(const Encoding& code, unsigned architecture) {
  const std::int64_t upper = static_cast<std::int64_t>(code.low) >> 34;
  const auto lowest = static_cast<std::int64_t>(code.bits(16, 8));
  return (architecture >= 90 ? upper * 256 + lowest : upper) / 4;
}

MachineInstruction decode_machine_instruction(const Encoding& code, std::size_t index,
                                              unsigned architecture) {
  constexpr std::uint64_t kAlways = 7;  // the predicate PT
  constexpr std::uint64_t kOneWord = 4;
  const auto opcode = static_cast<std::uint16_t>(code.bits(0, 9));
  MachineInstruction decoded{kind_of_opcode(opcode), code.bits(12, 4) != kAlways, opcode};
  if (decoded.kind == MachineInstruction::kLocalLoad ||
      decoded.kind == MachineInstruction::kLocalStore)
    decoded.words = 1U << (std::max(code.bits(73, 3), kOneWord) - kOneWord);
  if (decoded.kind == MachineInstruction::kCall && code.bits(11, 1) == 0)
    decoded.kind = MachineInstruction::kOther;  // through a register
  if (decoded.kind != MachineInstruction::kBranch && decoded.kind != MachineInstruction::kCall)
    return decoded;
  decoded.target = index + 1 + branch_distance(code, architecture);
  decoded.is_guarded |= code.bits(87, 4) != kAlways;
  if (decoded.kind == MachineInstruction::kBranch && code.bits(33, 1) != 0)
    decoded.kind = MachineInstruction::kBranchIfDiverged;
  return decoded;
}

std::vector<MachineInstruction> decode_machine_code(std::string_view bytes, unsigned architecture) {
  std::vector<MachineInstruction> code;
  for (std::size_t i = 0; i < bytes.size() / kInstructionBytes; ++i) {
    const auto encoding = elf::record_at<Encoding>(bytes, i * kInstructionBytes);
    code.push_back(decode_machine_instruction(encoding, i, architecture));
  }
  // A section ends in a branch to itself, and then padding.
  while (!code.empty() && code.back().kind != MachineInstruction::kBranch) code.pop_back();
  if (!code.empty()) code.pop_back();
  return code;
}

void add_lines(const std::vector<LineRow>& rows, std::uint64_t start,
               std::vector<MachineInstruction>& code) {
  for (const LineRow& row : rows) {
    const std::uint64_t index = (start + row.address) / kInstructionBytes;
    if (index < code.size()) code[index].line = row.line;
  }
}

// The symbol that each relocated offset of a section names, with any addend added to its value.
std::map<std::size_t, Elf64_Sym> symbols_named_in(const std::vector<elf::Section>& sections,
                                                  std::size_t index) {
  std::map<std::size_t, Elf64_Sym> symbols;
  for (const elf::Section& section : sections) {
    const bool has_addends = section.header.sh_type == SHT_RELA;
    if ((!has_addends && section.header.sh_type != SHT_REL) || section.header.sh_info != index)
      continue;
    const std::size_t size = has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (std::size_t at = 0; at < section.content.size(); at += size) {
      const auto place = elf::record_at<Elf64_Rel>(section.content, at);
      Elf64_Sym& symbol = symbols[place.r_offset] = elf::record_at<Elf64_Sym>(
          elf::linked_content(sections, section), ELF64_R_SYM(place.r_info) * sizeof(Elf64_Sym));
      if (has_addends) symbol.st_value += elf::record_at<Elf64_Rela>(section.content, at).r_addend;
    }
  }
  return symbols;
}

}  // namespace

void read_machine_code(std::string_view cubin, unsigned architecture, Resources& resources) {
  constexpr std::size_t kLongestName = 1U << 16U;
  const std::vector<elf::Section> sections = elf::sections_of(cubin, kLongestName);
  const auto table =
      std::ranges::find(sections, std::string_view(".nv_debug_line_sass"), &elf::Section::name);
  if (table == sections.end()) return;
  std::map<std::size_t, Elf64_Sym> symbols = symbols_named_in(sections, table - sections.begin());
  for (const LineSequence& sequence : read_line_table(table->content)) {
    const Elf64_Sym& function = symbols[sequence.relocated_at];
    if (function.st_shndx >= sections.size()) continue;
    const elf::Section& section = sections[function.st_shndx];
    if (!section.name.starts_with(kCodePrefix)) continue;
    std::vector<MachineInstruction>& code =
        resources[std::string(section.name.substr(kCodePrefix.size()))].machine_code;
    if (code.empty()) code = decode_machine_code(section.content, architecture);
    add_lines(sequence.rows, function.st_value, code);
  }
  // The table has a row only where the line changes.
  for (auto& [name, function] : resources) {
    std::uint32_t line = 0;
    for (MachineInstruction& each : function.machine_code)
      line = each.line = each.line != 0 ? each.line : line;
  }
}

}  // namespace warpschool
