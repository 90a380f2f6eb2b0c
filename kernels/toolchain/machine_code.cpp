#include "kernels/toolchain/machine_code.hpp"

#include "kernels/toolchain/elf_file.hpp"

namespace dogcat {

std::string machine_code_of(std::string_view cubin) {
  std::string code;
  for (const ElfSection& section : sections_of(cubin)) {
    if (section.holds_code()) code += section.bytes;
  }
  return code;
}

}  // namespace dogcat
