// disassembler.hpp: a cubin's machine code as text, through nvdisasm, cached on disk. Safe to call from many threads.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace dogcat {

// DOGCAT_NVDISASM, or the one that best fits `arch`. Throws RunError if there is none.
[[nodiscard]] std::filesystem::path disassembler_path(int arch = 0);

// The SASS, with the source line of each instruction and the calls it was inlined through. Throws RunError.
[[nodiscard]] std::string disassemble(const std::string& cubin);

// Puts the SASS of many cubins into the cache with one start of nvdisasm. Whatever fails here is left to disassemble().
void disassemble_ahead(std::span<const std::string_view> cubins);

}  // namespace dogcat
