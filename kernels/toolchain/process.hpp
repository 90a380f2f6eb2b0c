// process.hpp: runs one of the toolkit's programs, with no shell between, and for a limited time.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace dogcat {

inline constexpr std::chrono::seconds compiler_time_limit{120};

struct ProgramOutput {
  bool succeeded = false;
  std::string out;
  std::string log;  // standard error, without blanks at its end
};

// Throws RunError if the program cannot start, or takes too long.
[[nodiscard]] ProgramOutput run_program(const std::vector<std::string>& command, std::string_view input = {},
                                        std::chrono::seconds time_limit = compiler_time_limit);

// For a process that is about to end: every program, running or to come, is out of time.
void stop_programs();

// Those that this thread may run on; none if the system will not say.
[[nodiscard]] std::vector<int> usable_cores();
[[nodiscard]] int usable_core_count();  // at least 1

// Of this thread, and of the programs that it starts from now on.
void lower_priority();

// For programs that want files. It is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // Returns the new file's whole path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace dogcat
