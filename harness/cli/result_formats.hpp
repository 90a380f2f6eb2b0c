// result_formats.hpp: the forms in which results can be written, each under the same option in every command.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "results/results.hpp"

namespace dogcat {

struct ResultFormat {
  const char* option;
  const char* help;
  std::string (*render)(const Results& results, bool strict);
};

// `--json` first, and then the reports.
[[nodiscard]] std::span<const ResultFormat> result_formats();
[[nodiscard]] inline std::span<const ResultFormat> report_formats() { return result_formats().subspan(1); }

// `options`, with one for each of `formats` after the first, which stands for the positional arguments.
[[nodiscard]] std::vector<Option> with_formats(std::span<const ResultFormat> formats, std::vector<Option> options);

}  // namespace dogcat
