// elf_file.hpp: the sections of a cubin.
#pragma once

#include <elf.h>

#include <string_view>
#include <vector>

namespace dogcat {

struct ElfSection {
  Elf64_Shdr header{};
  std::string_view name;
  std::string_view bytes;

  [[nodiscard]] bool holds_code() const { return (header.sh_flags & SHF_EXECINSTR) != 0; }
};

// Empty if it is no ELF file, or is cut short.
[[nodiscard]] std::vector<ElfSection> sections_of(std::string_view file);

// The string that starts at `offset` in a table of strings.
[[nodiscard]] std::string_view string_at(std::string_view table, std::size_t offset);

// What `bytes` lacks of a whole record reads as zero.
template <typename Record>
[[nodiscard]] Record record_at(std::string_view bytes, std::size_t offset) {
  Record record{};
  if (offset < bytes.size()) bytes.copy(reinterpret_cast<char*>(&record), sizeof record, offset);
  return record;
}

}  // namespace dogcat
