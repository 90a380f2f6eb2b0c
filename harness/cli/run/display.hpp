// display.hpp: what the user sees while `run` works.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/cli/run/devices.hpp"
#include "harness/cli/terminal/progress.hpp"
#include "harness/cli/terminal/result_text.hpp"

namespace dogcat {

class Display {
 public:
  // The line of a test that may be taken up again waits for the end, unless it has failed.
  Display(std::FILE* stream, std::span<const Job> jobs, const std::vector<ChosenDevice>& devices,
          const CampaignOptions& options, bool detailed, std::chrono::steady_clock::time_point began);

  [[nodiscard]] bool broken() const { return terminal_.broken(); }

  void open(const Results& so_far);
  void result(std::size_t job, const TestResult& result);
  void progress(const Supervisor& supervisor);
  void note(const std::string& text);  // on standard error
  void close(const Supervisor& supervisor, const Results& results);

 private:
  void print(std::size_t job, const TestResult& result);
  [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - began_; }

  Terminal terminal_;
  Progress progress_;
  std::span<const Job> jobs_;
  std::vector<std::string> labels_;
  std::optional<Seconds> budget_;
  bool retries_;
  ResultLayout layout_;
  std::chrono::steady_clock::time_point began_;
  std::vector<std::vector<bool>> printed_;  // by device and job
};

}  // namespace dogcat
