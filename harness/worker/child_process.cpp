#include "harness/worker/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

#include "litmus/support/descriptor.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using namespace std::chrono_literals;

// On the pipe, each field is its length and then its bytes; this length ends a message.
constexpr std::size_t end_of_message = std::string::npos;

void append_length(std::string& bytes, std::size_t length) {
  bytes.append(reinterpret_cast<const char*>(&length), sizeof length);
}

void send(int pipe, const Message& message) {
  std::string bytes;
  for (const std::string& field : message) {
    append_length(bytes, field.size());
    bytes += field;
  }
  append_length(bytes, end_of_message);
  if (!write_all(pipe, bytes)) ::_exit(1);  // nobody is listening
}

[[noreturn]] void be_child(pid_t parent, int pipe, const std::function<void(const SendMessage&)>& work) noexcept {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  // Standard output may hold the JSON, and a kernel may call printf.
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  try {
    work([pipe](const Message& message) { send(pipe, message); });
  } catch (const Error& error) {
    send(pipe, {"error", error.what(), error.hint()});
  } catch (const std::exception& error) {
    send(pipe, {"error", error.what(), ""});
  }
  std::fflush(stdout);
  ::_exit(0);
}

RunError cannot_start(int cause) { return RunError{std::string{"cannot start a worker: "} + std::strerror(cause)}; }

}  // namespace

ChildProcess::ChildProcess(const std::function<void(const SendMessage&)>& work) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot_start(errno);
  std::fflush(nullptr);
  // An inherited SIG_IGN would discard the child's exit status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  const int cause = errno;
  if (pid_ == 0) {
    ::close(ends[0]);
    be_child(parent, ends[1], work);
  }
  ::close(ends[1]);
  if (pid_ < 0) {
    ::close(ends[0]);
    throw cannot_start(cause);
  }
  pipe_ = ends[0];
  ::fcntl(pipe_, F_SETFL, O_NONBLOCK);
}

ChildProcess::~ChildProcess() {
  if (pid_ > 0) end(0ms);
  ::close(pipe_);
}

std::optional<Message> ChildProcess::take_message() {
  std::vector<std::string_view> fields;
  for (std::string_view rest = received_; rest.size() >= sizeof(std::size_t);) {
    std::size_t length = 0;
    std::memcpy(&length, rest.data(), sizeof length);
    rest.remove_prefix(sizeof length);
    if (length == end_of_message) {
      Message message{fields.begin(), fields.end()};
      received_.erase(0, received_.size() - rest.size());
      return message;
    }
    if (length > rest.size()) break;
    fields.push_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return std::nullopt;
}

std::optional<Message> ChildProcess::receive() {
  for (;;) {
    if (auto message = take_message()) return message;
    std::array<char, 16384> chunk{};
    const ssize_t size = ::read(pipe_, chunk.data(), chunk.size());
    hung_up_ = size == 0;
    if (size <= 0) return std::nullopt;
    received_.append(chunk.data(), static_cast<std::size_t>(size));
  }
}

std::optional<int> ChildProcess::wait_for_status(std::chrono::milliseconds patience) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int status = 0;; std::this_thread::sleep_for(1ms)) {
    if (::waitpid(pid_, &status, WNOHANG) != 0) return status;
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
  }
}

std::string ChildProcess::end(std::chrono::milliseconds patience) {
  std::optional<int> status = wait_for_status(patience);
  if (!status) {
    ::kill(pid_, SIGKILL);
    // A process that is stuck in the GPU's driver may never die, and must not hold up the run.
    status = wait_for_status(5s);
  }
  pid_ = -1;
  if (!status) return "could not be killed";
  if (!WIFSIGNALED(*status)) return "exited with status " + std::to_string(WEXITSTATUS(*status));
  return "was killed by signal " + std::to_string(WTERMSIG(*status)) + " (" + ::strsignal(WTERMSIG(*status)) + ")";
}

}  // namespace dogcat
