// Reads the sections of a 64-bit ELF file, as elf(5) lays them out. An answer can have the tools
// write anything, so every offset is checked, and what lies outside the file reads as empty.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

namespace warpschool::elf {

inline std::string_view part_of(std::string_view bytes, std::size_t offset, std::size_t size) {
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

// Many names may run on to one far end, so a reader says how much of each it needs.
inline std::string_view string_at(std::string_view table, std::size_t offset, std::size_t longest) {
  const std::string_view rest = part_of(table, offset, longest);
  return rest.substr(0, rest.find('\0'));
}

struct Section {
  std::string_view name;
  Elf64_Shdr header;
  std::string_view content;
};

inline std::vector<Section> sections_of(std::string_view bytes, std::size_t longest_name) {
  const auto file = record_at<Elf64_Ehdr>(bytes, 0);
  const auto section = [&](std::size_t index) {
    const auto header = record_at<Elf64_Shdr>(bytes, file.e_shoff + index * sizeof(Elf64_Shdr));
    return Section{{}, header, part_of(bytes, header.sh_offset, header.sh_size)};
  };
  // Numbers that do not fit the file's header are in the first section's.
  const Elf64_Shdr first = section(0).header;
  const std::size_t count = file.e_shnum != 0 ? file.e_shnum : first.sh_size;
  const std::string_view names =
      section(file.e_shstrndx != SHN_XINDEX ? file.e_shstrndx : first.sh_link).content;
  std::vector<Section> sections;
  for (std::size_t index = 0; index < std::min(count, bytes.size() / sizeof(Elf64_Shdr)); ++index) {
    Section& added = sections.emplace_back(section(index));
    added.name = string_at(names, added.header.sh_name, longest_name);
  }
  return sections;
}

// Of the section that this one names in `sh_link`: a symbol table's strings, for instance.
inline std::string_view linked_content(const std::vector<Section>& all, const Section& section) {
  return section.header.sh_link < all.size() ? all[section.header.sh_link].content : "";
}

}  // namespace warpschool::elf
