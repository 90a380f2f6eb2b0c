// compiler_processes.hpp: NVRTC parses one source at a time in a process, however many threads call it. A kernel that
// includes libcu++ holds up all others for over a second, so kernels are compiled in processes of their own.
#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kernels/toolchain/compiler.hpp"
#include "litmus/support/descriptor.hpp"
#include "litmus/support/embedded.hpp"

namespace dogcat {

// While one exists, run_nvrtc() works through it.
class CompilerProcesses {
 public:
  // Forks, so this process must have started neither CUDA nor a thread. It makes do with fewer if it cannot.
  explicit CompilerProcesses(int count);
  ~CompilerProcesses();
  CompilerProcesses(const CompilerProcesses&) = delete;
  CompilerProcesses& operator=(const CompilerProcesses&) = delete;

  // Waits for an idle process. Empty if there is none to wait for. Throws RunError as run_nvrtc() does, or if the
  // process dies or hangs.
  [[nodiscard]] static std::optional<CompiledKernel> compile(const std::filesystem::path& library,
                                                             const std::string& source,
                                                             std::span<const EmbeddedFile> headers,
                                                             std::span<const std::string> options);

 private:
  [[nodiscard]] std::optional<int> take_socket(bool wants_header);
  void give_back(int socket, bool alive);

  std::vector<pid_t> processes_;
  std::deque<Descriptor> sockets_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<int> idle_;
  std::set<int> with_header_;  // those that have precompiled one
  std::size_t alive_ = 0;
};

}  // namespace dogcat
