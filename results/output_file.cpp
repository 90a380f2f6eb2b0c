#include "results/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>
#include <system_error>

#include "litmus/support/descriptor.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error{errno, std::generic_category()};
}

[[noreturn]] void fail_with(std::errc code) { throw std::system_error{std::make_error_code(code)}; }

// A new file beside its destination, removed again unless it is moved into place.
class TemporaryFile {
 public:
  explicit TemporaryFile(const fs::path& destination)
      : path_{destination.parent_path() / (".dogcat-" + std::to_string(std::random_device{}()) + ".tmp")},
        descriptor_{::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)} {
    check(static_cast<bool>(descriptor_));
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { ::unlink(path_.c_str()); }
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

  void move_to(const fs::path& destination) const {
    // Best effort: some file systems have no permissions to keep.
    if (struct stat old{}; ::stat(destination.c_str(), &old) == 0) ::fchmod(descriptor(), old.st_mode & 0777);
    // A network file system may report a full disk only now.
    check(::fsync(descriptor()) == 0 || errno == EINVAL);
    check(::rename(path_.c_str(), destination.c_str()) == 0);
  }

 private:
  fs::path path_;
  Descriptor descriptor_;
};

struct Destination {
  fs::path path;                  // with symbolic links followed
  std::optional<int> descriptor;  // /dev/stdout and the like: reopening one would lose the shell's `>>`
  bool in_place = false;
};

std::optional<int> own_descriptor(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  const std::string name = path.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

Destination resolve(const std::string& given) {
  if (given == "-") return {.descriptor = STDOUT_FILENO, .in_place = true};
  if (given.empty()) fail_with(std::errc::no_such_file_or_directory);
  constexpr int max_links = 40;
  fs::path path = given;
  for (int links = 0; links < max_links; ++links) {
    if (const auto descriptor = own_descriptor(path)) return {.descriptor = descriptor, .in_place = true};
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_directory(status) || !path.has_filename()) fail_with(std::errc::is_a_directory);
    if (!fs::is_symlink(status)) return {.path = path, .in_place = fs::is_other(status)};
    path = path.parent_path() / fs::read_symlink(path);
  }
  fail_with(std::errc::too_many_symbolic_link_levels);
}

std::string cannot_write(const std::string& path, const std::system_error& error) {
  return "cannot write " + (path == "-" ? "to standard output" : "'" + path + "'") + ": " + error.code().message();
}

std::string hint_for(const std::system_error& error) {
  if (error.code() == std::errc::no_such_file_or_directory) return "create its folder first";
  if (error.code() == std::errc::is_a_directory) return "name a file, not a folder";
  return "choose another path, or '-' for standard output";
}

}  // namespace

void write_file_atomically(const std::string& path, std::string_view content) {
  try {
    const Destination destination = resolve(path);
    if (destination.descriptor) {
      std::fflush(stdout);
      check(write_all(*destination.descriptor, content));
    } else if (destination.in_place) {
      const Descriptor file{::open(destination.path.c_str(), O_WRONLY | O_CLOEXEC)};
      check(file && file.write_all(content));
    } else {
      const TemporaryFile file{destination.path};
      check(write_all(file.descriptor(), content));
      file.move_to(destination.path);
    }
  } catch (const std::system_error& error) {
    throw RunError{cannot_write(path, error)};
  }
}

void require_writable(const std::string& path) {
  try {
    const Destination destination = resolve(path);
    if (destination.descriptor) {
      const int flags = ::fcntl(*destination.descriptor, F_GETFL);
      if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail_with(std::errc::bad_file_descriptor);
      return;
    }
    check(::access(destination.path.c_str(), W_OK) == 0 || errno == ENOENT);
    if (!destination.in_place) const TemporaryFile probe{destination.path};
  } catch (const std::system_error& error) {
    throw InputError{cannot_write(path, error), hint_for(error)};
  }
}

bool is_stream(const std::string& path) {
  try {
    return resolve(path).in_place;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace dogcat
