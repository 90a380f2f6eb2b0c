// fit.hpp: whether a CUDA tool suits this machine's driver and a GPU. Nothing here starts CUDA, so a process may fork
// afterwards, and every process makes the same choice. An `arch` of 0 stands for any GPU.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace dogcat {

using CudaVersion = std::pair<int, int>;  // {12, 4}

[[nodiscard]] std::string version_text(CudaVersion version);

struct Misfit {
  std::string why;     // follows the tool's name: "cannot compile for sm_70"
  std::string wanted;  // "CUDA 12"
};

// Why the driver or the GPU cannot run what a compiler or an assembler of this version makes.
[[nodiscard]] std::optional<Misfit> compiler_misfit(CudaVersion version, int arch);

// Why this nvdisasm cannot read the GPU's code.
[[nodiscard]] std::optional<Misfit> disassembler_misfit(CudaVersion version, int arch);

// What a toolkit's program says of itself. Empty if it does not say.
[[nodiscard]] std::optional<CudaVersion> version_of_program(const std::filesystem::path& program);

// The first nvcc or ptxas that fits, or else the first.
[[nodiscard]] std::optional<std::filesystem::path> fitting_compiler(std::string_view name, int arch);

// The newest nvdisasm that fits, since it reads what older compilers make; or else the first.
[[nodiscard]] std::optional<std::filesystem::path> fitting_disassembler(int arch);

}  // namespace dogcat
