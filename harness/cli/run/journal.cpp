#include "harness/cli/run/journal.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "litmus/support/error.hpp"
#include "results/consistency.hpp"
#include "results/json.hpp"

namespace dogcat {
namespace {

std::string failure(const char* action, const std::string& path) {
  const char* const cause = std::strerror(errno);
  return std::string{"cannot "} + action + " '" + path + "': " + cause;
}

// Closing any descriptor of a file drops its lock, so the file is read through the one that holds it.
std::string read_all(int descriptor, const std::string& path) {
  std::string bytes;
  for (std::array<char, 65536> chunk{};;) {
    const ssize_t size = ::pread(descriptor, chunk.data(), chunk.size(), static_cast<off_t>(bytes.size()));
    if (size < 0) throw InputError{failure("read", path)};
    if (size == 0) return bytes;
    bytes.append(chunk.data(), static_cast<std::size_t>(size));
  }
}

}  // namespace

Journal::Journal(const std::string& result_file)
    : path_{result_file + ".journal"},
      descriptor_{::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666)} {
  if (descriptor_ < 0) throw InputError{failure("write", path_)};
  // Workers do not inherit this kind of lock, so it ends with this process. A file system with no locks is let through.
  flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(descriptor_, F_SETLK, &whole) != 0 && (errno == EACCES || errno == EAGAIN)) {
    ::close(descriptor_);
    throw InputError{"another dogcat is writing '" + result_file + "'", "give each run a result file of its own"};
  }
}

Journal::~Journal() {
  struct stat status{};
  if (discarded_ || (::fstat(descriptor_, &status) == 0 && status.st_size == 0)) ::unlink(path_.c_str());
  ::close(descriptor_);
}

std::optional<Results> Journal::recover() {
  const std::string bytes = read_all(descriptor_, path_);
  std::optional<Results> results;
  try {
    // A last line with no end was being written when the run died.
    for (std::size_t end = 0; (end = bytes.find('\n', recovered_bytes_)) != std::string::npos;) {
      const std::string_view line = std::string_view{bytes}.substr(recovered_bytes_, end - recovered_bytes_);
      if (!results) {
        results = parse_results(line, path_);
      } else if (const auto problem = find_contradiction(results->tests.emplace_back(parse_test_result(line)))) {
        throw InputError{results->tests.back().name + ": " + *problem};
      }
      recovered_bytes_ = end + 1;
    }
  } catch (const InputError& error) {
    throw InputError{"'" + path_ + "' is damaged: " + error.what(), "delete it, or run again without --resume"};
  }
  return results;
}

void Journal::begin(const Results& so_far) {
  if (::ftruncate(descriptor_, static_cast<off_t>(recovered_bytes_)) != 0) throw RunError{failure("write", path_)};
  if (recovered_bytes_ > 0) return;
  std::string line = write_results(so_far);
  std::replace(line.begin(), line.end(), '\n', ' ');
  discarded_ = true;  // half a first line is of no use
  write(line + '\n');
  discarded_ = false;
}

void Journal::append(const TestResult& result) const { write(write_test_result(result) + '\n'); }

void Journal::write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0) throw RunError{failure("write", path_)};
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace dogcat
