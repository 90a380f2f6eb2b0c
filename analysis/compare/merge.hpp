// merge.hpp: joins result files into one.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "results/results.hpp"

namespace dogcat {

// Adds a second result of the same test on the same device. Throws InputError if counts would pass 2^64.
void add_result(TestResult& sum, TestResult test);

// Devices stay apart. Counts add up only for the same name, hash and build hash on the same device, driver and
// compiler.
class Merger {
 public:
  // Throws InputError if a run in `results` was added before, or counts would pass 2^64.
  void add(Results results, const std::string& file);

  // Complete only if every run was, and no shard is missing. The tool, command and seed are the first file's.
  [[nodiscard]] Results finish() &&;

 private:
  void add_runs(Results& results, const std::string& file);
  [[nodiscard]] std::vector<int> add_devices(const std::vector<DeviceInfo>& devices);

  Results merged_;
  bool all_complete_ = true;
  std::map<std::string, std::string> file_of_run_;
  std::map<std::pair<std::string, int>, int> device_index_;
  std::map<std::tuple<int, std::string, std::string, std::string>, std::size_t> test_index_;
};

// Loads one file at a time. Throws one InputError that holds every bad file's message.
[[nodiscard]] Results merge_files(const std::vector<std::string>& paths);

}  // namespace dogcat
