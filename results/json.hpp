// json.hpp: results to and from JSON, as results/results.schema.json and docs/results.md describe it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "results/finding.hpp"
#include "results/results.hpp"

namespace dogcat {

inline constexpr std::string_view results_schema = "dogcat.results/1";
inline constexpr std::size_t max_result_file_bytes = std::size_t{256} << 20U;
inline constexpr std::size_t max_result_tests = 250'000;

[[nodiscard]] std::string write_results(const Results& results, std::span<const RunFinding> findings = {});

// Both throw InputError, with the file and the place, for what is malformed, contradicts itself or is past a limit.
[[nodiscard]] Results parse_results(std::string_view bytes, const std::string& file);
[[nodiscard]] Results load_results(const std::string& path);  // "-" is standard input

// For pipes and journals: one line, without its newline. Parsing throws InputError, and checks the form alone.
[[nodiscard]] std::string write_test_result(const TestResult& test);
[[nodiscard]] TestResult parse_test_result(std::string_view line);
[[nodiscard]] std::string write_device_info(const DeviceInfo& device);
[[nodiscard]] DeviceInfo parse_device_info(std::string_view line);

}  // namespace dogcat
