#include "kernels/toolchain/disassembler.hpp"

#include <unistd.h>

#include <vector>

#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/process.hpp"
#include "kernels/toolchain/search.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// nvdisasm pads its columns with blanks, which are half of its output.
std::string squeeze_blanks(const std::string& text) {
  std::string squeezed;
  for (const char letter : text) {
    const bool blank = letter == ' ' || letter == '\t';
    if (!blank || !squeezed.ends_with(' ')) squeezed += blank ? ' ' : letter;
  }
  return squeezed;
}

}  // namespace

std::filesystem::path disassembler_path() {
  if (const auto chosen = environment_variable("DOGCAT_NVDISASM")) {
    if (access(chosen->c_str(), X_OK) == 0) return *chosen;
    throw RunError{"DOGCAT_NVDISASM names " + *chosen + ", which is not a program",
                   "give nvdisasm's path, or unset it"};
  }
  static const auto found = find_cuda_program("nvdisasm");
  if (found) return *found;
  throw RunError{"nvdisasm is not installed",
                 "it comes with the CUDA toolkit and conda-forge's cuda-nvdisasm; DOGCAT_NVDISASM can name it"};
}

std::string disassemble(const std::string& cubin) {
  const std::vector<std::string> command{disassembler_path(), "--print-code", "--print-line-info-inline",
                                         "/proc/self/fd/0"};
  Digest key;
  key.add_file_identity(command.front()).add(cubin);
  for (const std::string& word : command) key.add(word);
  if (auto entry = kernel_cache().find(key); entry && entry->size() == 1) return std::move(entry->front());
  const ProgramOutput output = run_program(command, cubin);
  if (!output.succeeded) {
    throw RunError{command.front() + " failed" + (output.log.empty() ? "" : ": " + output.log),
                   "nvdisasm must be at least as new as the compiler; DOGCAT_NVDISASM can name another"};
  }
  std::string sass = squeeze_blanks(output.out);
  kernel_cache().store(key, {sass});
  return sass;
}

}  // namespace dogcat
