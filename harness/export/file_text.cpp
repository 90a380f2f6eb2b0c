#include "harness/export/file_text.hpp"

#include <algorithm>
#include <sstream>

#include "litmus/syntax/printer.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

// The blank line at the end keeps a last backslash from commenting out the code that follows.
std::string commented(const std::string& text) {
  std::string comment;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    std::replace(line.begin(), line.end(), '\r', ' ');
    comment += (line.empty() ? "//" : "// " + line) + '\n';
  }
  return comment + '\n';
}

}  // namespace

std::string preamble(const Test& test, const ExportSettings& settings, const std::string& nvcc_options,
                     std::string_view guide) {
  return commented(
      fmt::format("The litmus test {}, exported by dogcat {}. The stress settings are {}.\n\n"
                  "    nvcc {} test.cu -o test && ./test [SECONDS]\n\n{}\n\n{}",
                  test.name, this_tool().version, settings.origin, nvcc_options, guide, print_test(test)));
}

std::string main_opening(const Test& test, std::string_view experiment_type) {
  const std::string condition = test.has_condition()
                                    ? to_string(test.quantifier) + " (" + print_formula(test, test.condition) + ")"
                                    : "no thread traps or hangs";
  return fmt::format(
      "int main(int argc, char** argv) {{\n  using namespace dogcat::standalone;\n  {} experiment{{{{{}, {}}}}};\n",
      experiment_type, emit::quoted(test.name), emit::quoted(condition));
}

std::string candidate_line(const std::vector<Knob>& knobs, const StressSettings& stress, const std::string& literal) {
  std::string named;
  for (const auto& [name, value] : stress) {
    if (std::ranges::count(knobs, name, &Knob::name) != 0) named += fmt::format(" {}={}", name, value);
  }
  return fmt::format("  // The default stress settings{}{}\n  experiment.candidates.push_back({});\n",
                     named.empty() ? "." : ", but for:", named, literal);
}

}  // namespace dogcat
