#include "kernels/toolchain/line_table.hpp"

#include <algorithm>
#include <cstdint>

#include "kernels/toolchain/elf_file.hpp"

namespace dogcat {
namespace {

// An unsigned LEB128 number. Moves `at` past it.
std::uint32_t take_leb128(std::string_view bytes, std::size_t& at) {
  std::uint32_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = record_at<std::uint8_t>(bytes, at++);
    if (shift < 32) number |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return number;
  }
}

// The line program of DWARF 2 that starts at `unit`, and ends before `end`.
void mend_line_program(std::string& table, std::size_t unit, std::size_t end) {
  constexpr std::uint8_t extended = 0;
  constexpr std::uint8_t copy_row = 1;
  constexpr std::uint8_t fixed_advance = 9;
  constexpr std::uint8_t inlined_call = 0x90;  // NVIDIA's; its first operand is the caller's row, from 1
  const auto first_special = record_at<std::uint8_t>(table, unit + 14);
  std::uint32_t next_row = 1;
  for (std::size_t at = unit + 10 + record_at<std::uint32_t>(table, unit + 6); at < end;) {
    const auto opcode = record_at<std::uint8_t>(table, at++);
    if (opcode == extended) {
      const std::size_t length = take_leb128(table, at);
      std::size_t after = at + 1;
      if (record_at<std::uint8_t>(table, at) == inlined_call && take_leb128(table, after) >= next_row && after <= end) {
        table.replace(at + 1, after - at - 1, std::string(after - at - 2, '\x80') + '\0');
      }
      at += length;
    } else if (opcode >= first_special || opcode == copy_row) {
      ++next_row;
    } else if (opcode == fixed_advance) {
      at += 2;
    } else {
      for (int operands = record_at<std::uint8_t>(table, unit + 14 + opcode); operands > 0; --operands)
        take_leb128(table, at);
    }
  }
}

}  // namespace

std::string without_inline_cycles(std::string_view table) {
  std::string mended{table};
  for (std::size_t unit = 0; unit < table.size();) {
    const std::size_t end = std::min(unit + 4 + record_at<std::uint32_t>(table, unit), table.size());
    if (record_at<std::uint16_t>(table, unit + 4) == 2) mend_line_program(mended, unit, end);
    unit = end;
  }
  return mended;
}

std::string with_mended_line_table(std::string_view cubin) {
  std::string mended{cubin};
  // The toolkit's version. CUDA 12.8 and 13 have not shown the fault, and 13 writes 1 here.
  if (const Elf64_Word version = record_at<Elf64_Ehdr>(cubin, 0).e_version; version < 120 || version >= 128)
    return mended;
  for (const ElfSection& section : sections_of(cubin)) {
    if (section.name == ".debug_line")
      mended.replace(section.header.sh_offset, section.bytes.size(), without_inline_cycles(section.bytes));
  }
  return mended;
}

}  // namespace dogcat
