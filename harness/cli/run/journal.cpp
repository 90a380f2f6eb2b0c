#include "harness/cli/run/journal.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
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

}  // namespace

Journal::Journal(const std::string& result_file)
    : path_{result_file + ".journal"},
      descriptor_{::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666)} {
  if (!descriptor_) throw InputError{failure("write", path_)};
  // Workers do not inherit this kind of lock, so it ends with this process. A file system with no locks is let through.
  flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(descriptor_.get(), F_SETLK, &whole) != 0 && (errno == EACCES || errno == EAGAIN)) {
    throw InputError{"another dogcat is writing '" + result_file + "'", "give each run a result file of its own"};
  }
}

Journal::~Journal() {
  struct stat status{};
  if (discarded_ || (::fstat(descriptor_.get(), &status) == 0 && status.st_size == 0)) ::unlink(path_.c_str());
}

std::optional<Results> Journal::recover() {
  // Closing any descriptor of a file drops its lock, so the file is read through the one that holds it.
  const std::optional<std::string> content = descriptor_.try_read_all();
  if (!content) throw InputError{failure("read", path_)};
  const std::string& bytes = *content;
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
  if (::ftruncate(descriptor_.get(), static_cast<off_t>(recovered_bytes_)) != 0)
    throw RunError{failure("write", path_)};
  if (recovered_bytes_ > 0) return;
  std::string line = write_results(so_far);
  std::replace(line.begin(), line.end(), '\n', ' ');
  discarded_ = true;  // half a first line is of no use
  write(line + '\n');
  discarded_ = false;
}

void Journal::append(const TestResult& result) const { write(write_test_result(result) + '\n'); }

void Journal::write(std::string_view text) const {
  if (!descriptor_.write_all(text)) throw RunError{failure("write", path_)};
}

}  // namespace dogcat
