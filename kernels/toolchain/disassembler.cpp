#include "kernels/toolchain/disassembler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>
#include <vector>

#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/search.hpp"
#include "litmus/support/descriptor.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

constexpr std::chrono::seconds time_limit{120};

std::string system_message(int error) { return std::generic_category().message(error); }

// posix_spawn, not fork: other threads hold locks, and NVRTC and the driver make the address space large.
pid_t spawn(std::vector<std::string> command, const Descriptor& in, const Descriptor& out, const Descriptor& err) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, in.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, out.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, err.get(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments.front(), &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw RunError{"cannot start " + command.front() + ": " + system_message(error)};
  return child;
}

bool succeeds_in_time(pid_t child) {
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  int status = 0;
  for (pid_t ended = 0; ended != child; ended = waitpid(child, &status, WNOHANG)) {
    if (ended < 0) throw RunError{"cannot wait for nvdisasm: " + system_message(errno)};
    if (std::chrono::steady_clock::now() > deadline) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      throw RunError{"nvdisasm did not finish in " + std::to_string(time_limit.count()) + " s"};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

// Files in memory need no writable folder, leave nothing behind, and cannot fill up as a pipe does.
std::string run_with_input(const std::vector<std::string>& command, const std::string& input) {
  const Descriptor in{memfd_create("cubin", MFD_CLOEXEC)};
  const Descriptor out{memfd_create("sass", MFD_CLOEXEC)};
  const Descriptor err{memfd_create("log", MFD_CLOEXEC)};
  if (!in || !out || !err || !in.write_all(input) || lseek(in.get(), 0, SEEK_SET) != 0) {
    throw RunError{"cannot pass the kernel to nvdisasm: " + system_message(errno)};
  }
  if (succeeds_in_time(spawn(command, in, out, err))) return out.read_all();
  std::string log = err.read_all();
  log.erase(log.find_last_not_of(" \n") + 1);
  throw RunError{command.front() + " failed" + (log.empty() ? "" : ": " + log),
                 "nvdisasm must be at least as new as the compiler; DOGCAT_NVDISASM can name another"};
}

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
  std::string sass = squeeze_blanks(run_with_input(command, cubin));
  kernel_cache().store(key, {sass});
  return sass;
}

}  // namespace dogcat
