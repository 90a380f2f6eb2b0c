#include "kernels/toolchain/compiler_processes.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "kernels/toolchain/nvrtc.hpp"
#include "kernels/toolchain/process.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// A request is the library, the source, the number of options, those, and each header's path and text. An answer is
// "ok", the cubin and the PTX, or "error", the message and the hint.
using Strings = std::vector<std::string>;

CompilerProcesses* processes_in_use = nullptr;

// `step(bytes, size)` is send() or recv(). False if the other end has gone.
template <typename Byte, typename Step>
bool move_all(Byte* bytes, std::size_t size, const Step& step) {
  while (size > 0) {
    const ssize_t moved = step(bytes, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

bool send_strings(int socket, const Strings& strings) {
  std::string bytes;
  const auto add_size = [&](std::size_t size) { bytes.append(reinterpret_cast<const char*>(&size), sizeof size); };
  add_size(strings.size());
  for (const std::string& each : strings) {
    add_size(each.size());
    bytes += each;
  }
  return move_all(bytes.data(), bytes.size(),
                  [&](const char* from, std::size_t size) { return send(socket, from, size, MSG_NOSIGNAL); });
}

std::optional<Strings> receive_strings(int socket) {
  const auto receive = [&](void* to, std::size_t size) {
    return move_all(static_cast<char*>(to), size,
                    [&](char* at, std::size_t most) { return recv(socket, at, most, 0); });
  };
  std::size_t size = 0;
  if (!receive(&size, sizeof size)) return std::nullopt;
  Strings strings(size);
  for (std::string& each : strings) {
    if (!receive(&size, sizeof size)) return std::nullopt;
    each.resize(size);
    if (!receive(each.data(), size)) return std::nullopt;
  }
  return strings;
}

Strings answer_request(const Strings& request) {
  const std::span options = std::span{request}.subspan(3, std::stoul(request[2]));
  std::vector<EmbeddedFile> headers;
  for (std::size_t index = 3 + options.size(); index < request.size(); index += 2)
    headers.push_back({request[index], request[index + 1]});
  try {
    CompiledKernel kernel = run_nvrtc(nvrtc_installation(request[0]), request[1], headers, options);
    return {"ok", std::move(kernel.cubin), std::move(kernel.ptx)};
  } catch (const Error& error) {
    return {"error", error.what(), error.hint()};
  }
}

[[noreturn]] void serve_requests(pid_t parent, int socket) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  lower_priority();
  while (getppid() == parent) {
    const std::optional<Strings> request = receive_strings(socket);
    if (!request) break;
    // SIGPROF ends a compiler that loops. It counts CPU time, so a run that is suspended loses nothing.
    const itimerval limit{.it_value = {.tv_sec = compiler_time_limit.count()}};
    setitimer(ITIMER_PROF, &limit, nullptr);
    if (!send_strings(socket, answer_request(*request))) break;
  }
  _exit(0);
}

}  // namespace

CompilerProcesses::CompilerProcesses(int count) {
  const pid_t parent = getpid();
  for (std::array<int, 2> ends{}; count > 0; --count) {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) break;
    sockets_.emplace_back(ends[0]);
    const Descriptor far_end{ends[1]};
    const pid_t child = fork();
    if (child == 0) serve_requests(parent, far_end.get());
    if (child < 0) break;
    processes_.push_back(child);
    idle_.push_back(ends[0]);
  }
  alive_ = idle_.size();
  processes_in_use = this;
}

CompilerProcesses::~CompilerProcesses() {
  processes_in_use = nullptr;
  for (const pid_t process : processes_) kill(process, SIGKILL);
  for (const pid_t process : processes_) waitpid(process, nullptr, 0);
}

// Precompiling a header costs as much as four kernels, so a process that has one is kept for those that want it.
std::optional<int> CompilerProcesses::take_socket(bool wants_header) {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return !idle_.empty() || alive_ == 0; });
  if (idle_.empty()) return std::nullopt;
  const auto suits = [&](int socket) { return with_header_.contains(socket) == wants_header; };
  const auto suitable = std::find_if(idle_.rbegin(), idle_.rend(), suits);
  const int socket = suitable != idle_.rend() ? *suitable : idle_.back();
  std::erase(idle_, socket);
  if (wants_header) with_header_.insert(socket);
  return socket;
}

void CompilerProcesses::give_back(int socket, bool alive) {
  const std::lock_guard lock{mutex_};
  if (alive) {
    idle_.push_back(socket);
  } else {
    --alive_;
  }
  changed_.notify_all();
}

std::optional<CompiledKernel> CompilerProcesses::compile(const std::filesystem::path& library,
                                                         const std::string& source,
                                                         std::span<const EmbeddedFile> headers,
                                                         std::span<const std::string> options) {
  if (processes_in_use == nullptr) return std::nullopt;
  Strings request{library, source, std::to_string(options.size())};
  request.insert(request.end(), options.begin(), options.end());
  for (const EmbeddedFile& header : headers) {
    request.emplace_back(header.path);
    request.emplace_back(header.text);
  }
  const std::optional<int> socket = processes_in_use->take_socket(std::ranges::count(options, "--pch") != 0);
  if (!socket) return std::nullopt;
  std::optional<Strings> answer = send_strings(*socket, request) ? receive_strings(*socket) : std::nullopt;
  processes_in_use->give_back(*socket, answer.has_value());
  if (!answer) throw RunError{"the process that compiled its kernel died", "NVRTC crashed or hung, or memory ran out"};
  if (answer->front() != "ok") throw RunError{answer->at(1), answer->at(2)};
  return CompiledKernel{.cubin = std::move(answer->at(1)), .ptx = std::move(answer->at(2))};
}

}  // namespace dogcat
