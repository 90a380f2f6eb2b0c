#include "kernels/toolchain/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "kernels/toolchain/search.hpp"
#include "litmus/support/descriptor.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

std::atomic<bool> programs_stopped{false};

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
  // In a group of its own, so that the programs that nvcc starts can be stopped with it.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments.front(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw RunError{"cannot start " + command.front() + ": " + system_message(error)};
  return child;
}

bool succeeds_in_time(pid_t child, const std::string& program, std::chrono::seconds time_limit) {
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  int status = 0;
  for (pid_t ended = 0; ended != child; ended = waitpid(child, &status, WNOHANG)) {
    if (ended < 0) throw RunError{"cannot wait for " + program + ": " + system_message(errno)};
    if (programs_stopped || std::chrono::steady_clock::now() > deadline) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      throw RunError{program + " did not finish in " + std::to_string(time_limit.count()) + " s"};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

// Files in memory need no writable folder, leave nothing behind, and cannot fill up as a pipe does.
ProgramOutput run_program(const std::vector<std::string>& command, std::string_view input,
                          std::chrono::seconds time_limit) {
  const Descriptor in{memfd_create("in", MFD_CLOEXEC)};
  const Descriptor out{memfd_create("out", MFD_CLOEXEC)};
  const Descriptor err{memfd_create("log", MFD_CLOEXEC)};
  if (!in || !out || !err || !in.write_all(input) || lseek(in.get(), 0, SEEK_SET) != 0) {
    throw RunError{"cannot pass its input to " + command.front() + ": " + system_message(errno)};
  }
  ProgramOutput output{succeeds_in_time(spawn(command, in, out, err), command.front(), time_limit), out.read_all(),
                       err.read_all()};
  output.log.erase(output.log.find_last_not_of(" \n") + 1);
  return output;
}

void stop_programs() { programs_stopped = true; }

std::vector<int> usable_cores() {
  cpu_set_t allowed;
  std::vector<int> cores;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

int usable_core_count() { return std::max(static_cast<int>(usable_cores().size()), 1); }

// Enough to yield a core, and too little to starve on a busy machine.
void lower_priority() { setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5); }

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::absolute(environment_variable("TMPDIR").value_or("/tmp")) / "dogcat-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw RunError{"cannot make a folder like " + name + ": " + system_message(errno), "set TMPDIR to one of your own"};
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::filesystem::path& name, std::string_view text) const {
  std::filesystem::path file = path_ / name.relative_path();
  std::error_code ignored;  // opening the file reports it
  std::filesystem::create_directories(file.parent_path(), ignored);
  const Descriptor descriptor{open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (!descriptor || !descriptor.write_all(text)) {
    throw RunError{"cannot write " + file.string() + ": " + system_message(errno)};
  }
  return file;
}

}  // namespace dogcat
