#include "kernels/toolchain/machine_code.hpp"

#include <elf.h>

#include <cstring>
#include <optional>

namespace dogcat {
namespace {

template <typename Header>
std::optional<Header> header_at(std::string_view file, std::size_t offset) {
  if (offset > file.size() || file.size() - offset < sizeof(Header)) return std::nullopt;
  Header header;
  std::memcpy(&header, file.data() + offset, sizeof header);
  return header;
}

}  // namespace

std::string machine_code_of(std::string_view cubin) {
  const auto file = header_at<Elf64_Ehdr>(cubin, 0);
  if (!file || !cubin.starts_with(ELFMAG)) return {};
  std::string code;
  for (std::size_t index = 0; index < file->e_shnum; ++index) {
    const auto section = header_at<Elf64_Shdr>(cubin, file->e_shoff + index * file->e_shentsize);
    if (!section) return {};
    if ((section->sh_flags & SHF_EXECINSTR) != 0 && section->sh_offset <= cubin.size())
      code += cubin.substr(section->sh_offset, section->sh_size);
  }
  return code;
}

}  // namespace dogcat
