#include "kernels/toolchain/disassembler.hpp"

#include <unistd.h>

#include <map>
#include <vector>

#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/elf_file.hpp"
#include "kernels/toolchain/fit.hpp"
#include "kernels/toolchain/joined_cubin.hpp"
#include "kernels/toolchain/line_table.hpp"
#include "kernels/toolchain/process.hpp"
#include "kernels/toolchain/search.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// nvdisasm pads its columns with blanks, which are half of its output.
std::string squeeze_blanks(std::string text) {
  char* const start = text.data();
  char* end = start;
  for (const char letter : std::string_view{text}) {
    const bool blank = letter == ' ' || letter == '\t';
    if (!blank || end == start || end[-1] != ' ') *end++ = blank ? ' ' : letter;
  }
  text.resize(end - start);
  return text;
}

// CUDA 13 moved it to the second byte of the flags.
int arch_of_cubin(std::string_view cubin) {
  const auto header = record_at<Elf64_Ehdr>(cubin, 0);
  return static_cast<int>(header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
}

std::vector<std::string> disassembler_command(std::string_view cubin) {
  return {disassembler_path(arch_of_cubin(cubin)), "--print-code", "--print-line-info-inline", "/proc/self/fd/0"};
}

Digest listing_key(const std::vector<std::string>& command, std::string_view cubin) {
  Digest key;
  key.add_file_identity(command.front()).add(cubin);
  for (const std::string& word : command) key.add(word);
  return key;
}

std::string run_disassembler(const std::vector<std::string>& command, std::string_view cubin,
                             std::chrono::seconds time_limit = compiler_time_limit) {
  ProgramOutput output = run_program(command, with_mended_line_table(cubin), time_limit);
  if (output.succeeded) return squeeze_blanks(std::move(output.out));
  if (const std::optional<CudaVersion> version = version_of_program(command.front())) {
    if (const std::optional<Misfit> misfit = disassembler_misfit(*version, arch_of_cubin(cubin))) {
      throw RunError{"nvdisasm " + version_text(*version) + " " + misfit->why + "; that takes " + misfit->wanted,
                     "conda-forge's cuda-nvdisasm has each version; DOGCAT_NVDISASM can name one"};
    }
  }
  throw RunError{command.front() + " failed" + (output.log.empty() ? "" : ": " + output.log),
                 "nvdisasm must be at least as new as the compiler; DOGCAT_NVDISASM can name another"};
}

// `cubins` are of one joining_kind().
void disassemble_joined(std::span<const std::string_view> cubins) {
  std::vector<std::string> command = disassembler_command(cubins.front());
  std::vector<std::string_view> unknown;
  std::vector<Digest> keys;
  for (const std::string_view cubin : cubins) {
    const Digest key = listing_key(command, cubin);
    if (kernel_cache().holds(key)) continue;
    unknown.push_back(cubin);
    keys.push_back(key);
  }
  if (unknown.size() < 2) return;
  // The analysis of data flow takes several times as long as the rest, and adds only the targets of indirect branches.
  // A kernel that has one is left to be disassembled alone.
  command.insert(command.begin() + 1, "--no-dataflow");
  // Well within a worker's deadline, so that a kernel on which nvdisasm hangs is then found alone.
  constexpr std::chrono::seconds time_limit{30};
  const std::vector<std::string> listings =
      split_listing(run_disassembler(command, join_cubins(unknown), time_limit), keys.size());
  for (std::size_t index = 0; index < listings.size(); ++index) {
    const auto has = [&](const char* opcode) { return listings[index].find(opcode) != std::string::npos; };
    if (!has(" BRX") && !has(" JMX")) kernel_cache().store(keys[index], {listings[index]});
  }
}

}  // namespace

std::filesystem::path disassembler_path(int arch) {
  if (const auto chosen = environment_variable("DOGCAT_NVDISASM")) {
    if (access(chosen->c_str(), X_OK) == 0) return *chosen;
    throw RunError{"DOGCAT_NVDISASM names " + *chosen + ", which is not a program",
                   "give nvdisasm's path, or unset it"};
  }
  if (const auto found = fitting_disassembler(arch)) return *found;
  throw RunError{"nvdisasm is not installed",
                 "it comes with the CUDA toolkit and conda-forge's cuda-nvdisasm; DOGCAT_NVDISASM can name it"};
}

std::string disassemble(const std::string& cubin) {
  const std::vector<std::string> command = disassembler_command(cubin);
  const Digest key = listing_key(command, cubin);
  if (auto entry = kernel_cache().find(key); entry && entry->size() == 1) return std::move(entry->front());
  std::string sass = run_disassembler(command, cubin);
  kernel_cache().store(key, {sass});
  return sass;
}

void disassemble_ahead(std::span<const std::string_view> cubins) {
  if (!kernel_cache().problem().empty()) return;
  std::map<std::string, std::vector<std::string_view>> by_kind;
  for (const std::string_view cubin : cubins) by_kind[joining_kind(cubin)].push_back(cubin);
  by_kind.erase("");
  for (const auto& [kind, alike] : by_kind) {
    try {
      disassemble_joined(alike);
    } catch (const RunError&) {
      continue;  // disassemble() says why, of the kernel that it concerns
    }
  }
}

}  // namespace dogcat
