// disassembler.hpp: a cubin's machine code as text, through nvdisasm, cached on disk. Safe to call from many threads.
#pragma once

#include <filesystem>
#include <string>

namespace dogcat {

// DOGCAT_NVDISASM, or the first on the PATH or in a CUDA installation. Throws RunError if there is none.
[[nodiscard]] std::filesystem::path disassembler_path();

// The SASS, with the source line of each instruction and the calls it was inlined through. Throws RunError.
[[nodiscard]] std::string disassemble(const std::string& cubin);

}  // namespace dogcat
