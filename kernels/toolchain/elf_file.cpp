#include "kernels/toolchain/elf_file.hpp"

#include <algorithm>

namespace dogcat {

std::vector<ElfSection> sections_of(std::string_view file) {
  const auto start = record_at<Elf64_Ehdr>(file, 0);
  const bool is_whole =
      start.e_shoff <= file.size() && start.e_shnum * sizeof(Elf64_Shdr) <= file.size() - start.e_shoff;
  if (!file.starts_with(ELFMAG) || !is_whole || start.e_shstrndx >= start.e_shnum) return {};
  std::vector<ElfSection> sections(start.e_shnum);
  for (std::size_t index = 0; index < sections.size(); ++index) {
    const auto header = record_at<Elf64_Shdr>(file, start.e_shoff + index * sizeof(Elf64_Shdr));
    sections[index].header = header;
    if (header.sh_type != SHT_NOBITS && header.sh_offset <= file.size())
      sections[index].bytes = file.substr(header.sh_offset, header.sh_size);
  }
  for (ElfSection& section : sections)
    section.name = string_at(sections[start.e_shstrndx].bytes, section.header.sh_name);
  return sections;
}

std::string_view string_at(std::string_view table, std::size_t offset) {
  table.remove_prefix(std::min(offset, table.size()));
  return table.substr(0, table.find('\0'));
}

}  // namespace dogcat
