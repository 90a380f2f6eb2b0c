// journal.hpp: each result on disk as soon as it is known, so that even SIGKILL loses no finished test.
#pragma once

#include <optional>
#include <string>

#include "litmus/support/descriptor.hpp"
#include "results/results.hpp"

namespace dogcat {

// Lives beside the result file, as FILE.journal: a line for the run, then a line for each result.
class Journal {
 public:
  // Keeps what an earlier run left. Throws InputError if it cannot be opened, or another run is using it.
  explicit Journal(const std::string& result_file);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  // What an earlier run left, which begin() will then keep. A test may appear twice, and the later result counts.
  // Throws InputError.
  [[nodiscard]] std::optional<Results> recover();

  // Both throw RunError.
  void begin(const Results& so_far);
  void append(const TestResult& result) const;

  // Once the result file holds everything.
  void discard() { discarded_ = true; }

 private:
  void write(std::string_view text) const;

  std::string path_;
  Descriptor descriptor_;
  std::size_t recovered_bytes_ = 0;
  bool discarded_ = false;
};

}  // namespace dogcat
