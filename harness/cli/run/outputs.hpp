// outputs.hpp: the files that a run writes, from its journal to the last save.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/result_formats.hpp"
#include "harness/cli/run/journal.hpp"

namespace dogcat {

class Outputs {
 public:
  // Throws InputError if another run is writing the same result file.
  explicit Outputs(const Arguments& arguments);

  [[nodiscard]] bool empty() const { return files_.empty(); }
  [[nodiscard]] bool uses_standard_output() const;

  // What an earlier run left in the journal, or else in the result file. Throws InputError.
  [[nodiscard]] std::optional<Results> recover();

  // Throws RunError.
  void begin(const Results& so_far);

  // These two return a warning, once, if the disk fails them. The run goes on: there may be room again by its end.
  [[nodiscard]] std::optional<std::string> record(const TestResult& result);
  // Now and then, saves `so_far()` as the result file, so that a killed run leaves its counts and not an older pass.
  [[nodiscard]] std::optional<std::string> checkpoint(const std::function<Results()>& so_far);

  // Writes every file that it can, and then throws RunError if there was one that it could not.
  void save(const Results& results);

 private:
  struct File {
    const ResultFormat* format;
    std::string path;
  };
  [[nodiscard]] std::optional<std::string> unless_disk_failed(const std::function<void()>& write);

  bool strict_;
  std::vector<File> files_;
  std::string result_file_;
  std::optional<Journal> journal_;
  std::chrono::steady_clock::time_point next_checkpoint_;
  bool unsaved_ = true;
  bool disk_failed_ = false;
};

}  // namespace dogcat
