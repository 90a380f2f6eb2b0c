#include "harness/export/standalone_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <sstream>

#include "analysis/grading/judge.hpp"
#include "harness/export/foreseen.hpp"
#include "harness/gpu/knobs.hpp"
#include "kernels/emit/emitter.hpp"
#include "kernels/emit/text.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

using emit::joined;

// Puts each of dogcat's own headers in place of its first #include. Line marks go, so that errors name the new file.
class Paster {
 public:
  std::string paste(std::string_view source) {
    std::string text;
    std::istringstream lines{std::string{source}};
    for (std::string line; std::getline(lines, line);) {
      if (line == "#pragma once" || line.starts_with("#line ")) continue;
      const auto files = device_files();
      const auto header = std::find_if(files.begin(), files.end(), [&](const EmbeddedFile& file) {
        return line == fmt::format("#include \"{}\"", file.path);
      });
      if (header == files.end()) {
        text += line + '\n';
      } else if (pasted_.insert(header->path).second) {
        text += paste(header->text) + '\n';
      }
    }
    return text;
  }

 private:
  std::set<std::string_view> pasted_;
};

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

std::string preamble(const Test& test, const KernelSource& kernel, const ExportSettings& settings) {
  std::string options;
  for (const std::string& folder : settings.cpp.include_dirs) options += " -I" + emit::quoted(folder);
  for (const std::string& define : settings.cpp.defines) options += " -D" + emit::quoted(define);
  return commented(fmt::format("The litmus test {}, exported by dogcat {}. The stress settings are {}.\n\n"
                               "    nvcc -arch=native{} test.cu -o test && ./test [SECONDS]\n\n"
                               "The test's own instructions are in the functions play_P0, play_P1 and so on.\n\n{}",
                               test.name, this_tool().version, settings.origin, options, print_test(test))) +
         fmt::format(
             "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < {0}0\n"
             "#error \"this test needs -arch=sm_{0} or later\"\n#endif\n\n",
             kernel.min_arch);
}

// By words and not by members, so that a new knob needs no change here.
template <typename Struct>
std::string struct_literal(const char* type, const Struct& value) {
  std::array<std::uint32_t, sizeof(Struct) / 4> words{};
  std::memcpy(words.data(), &value, sizeof words);
  std::vector<std::string> pairs;
  for (std::size_t place = 0; place < words.size(); ++place) {
    if (words[place] != 0) pairs.push_back(fmt::format("{{{}, {}U}}", place, words[place]));
  }
  return fmt::format("from_words<{}>({{{}}})", type, joined(pairs));
}

std::string listed(const engine::Words& words) { return fmt::format("{:#x}", fmt::join(words, ", ")); }

std::string candidate_line(const GpuKnobs& knobs, const StressSettings& stress) {
  std::string named;
  for (const auto& [name, value] : stress) {
    const auto is_it = [&wanted = name](const Knob& knob) { return knob.name == wanted; };
    if (std::any_of(knobs.knobs().begin(), knobs.knobs().end(), is_it)) named += fmt::format(" {}={}", name, value);
  }
  return fmt::format("  // The default stress settings{}{}\n  experiment.candidates.push_back({});\n",
                     named.empty() ? "." : ", but for:", named, struct_literal("Settings", knobs.settings(stress)));
}

std::string column_line(const Test& test, const Codebook& codebook, std::size_t index) {
  const Field& field = codebook.fields()[index];
  const engine::Digit& digit = codebook.digits()[index];
  std::string name = "P" + std::to_string(field.thread);
  char format = 't';
  if (field.observable >= 0) {
    const Observable& observed = codebook.observed()[field.observable];
    name = name_of(test, observed);
    format = to_string(type_of(test, observed)).front();
  }
  std::vector<std::string> values;
  values.reserve(digit.values.size());
  for (const engine::Words& value : digit.values) values.push_back("Words{" + listed(value) + "}");
  return fmt::format(
      "  experiment.columns.push_back({{{}, '{}', {}}});\n  experiment.digits.push_back({{{}, {}, {{{}}}}});\n",
      emit::quoted(name), format, field.bytes, digit.thread, digit.weight, joined(values));
}

std::string grade_lines(const Test& test, const Codebook& codebook) {
  const Judge judge{test};
  std::string lines;
  for (const Outcome& outcome : foreseen_outcomes(judge, codebook)) {
    std::vector<std::string> words;
    for (const Field& field : codebook.fields()) {
      words.push_back(listed(field.words_of(field.observable < 0 ? outcome.timed_out >> field.thread & 1
                                                                 : outcome.values[field.observable])));
    }
    const OutcomeResult grade = judge.grade(outcome);
    const std::string note =
        to_string(grade.verdict) + (grade.hybrid ? ", hybrid" : "") + (grade.words.empty() ? "" : ": " + grade.words);
    lines +=
        fmt::format("      {{{{{}}}, {{{}, {}}}}},\n", joined(words), judge.is_target(outcome), emit::quoted(note));
  }
  int words = 0;
  for (const Field& field : codebook.fields()) words += field.words();
  return fmt::format(
      "  static const GradedOutcome<{}> graded[] = {{\n{}  }};\n"
      "  for (const auto& row : graded) experiment.grades[Words(row.outcome.begin(), row.outcome.end())] = "
      "row.grade;\n",
      words, lines);
}

std::string main_function(const Test& test, const KernelSource& kernel, const ExportSettings& settings) {
  const std::string condition = to_string(test.quantifier) + " (" + print_formula(test, test.condition) + ")";
  std::string text = fmt::format(
      "int main(int argc, char** argv) {{\n  using namespace dogcat::standalone;\n"
      "  Experiment experiment{{{}, {}}};\n  experiment.layout = {};\n",
      emit::quoted(test.name), emit::quoted(condition), struct_literal("Layout", kernel.layout));
  const GpuKnobs knobs{test, kernel.layout};
  for (const StressSettings& stress : settings.candidates) text += candidate_line(knobs, stress);
  for (std::size_t field = 0; field < kernel.codebook.fields().size(); ++field)
    text += column_line(test, kernel.codebook, field);
  return text + grade_lines(test, kernel.codebook) +
         fmt::format("  return run_experiment(experiment, dogcat::engine::{}, argc, argv);\n}}\n", kernel.entry);
}

}  // namespace

std::string standalone_file(const Test& test, const ExportSettings& settings) {
  const KernelSource kernel = emit_kernel(test);
  if (kernel.layout.host_roles != 0)
    throw Unsupported{"it has a thread on the host, which only dogcat itself can play"};
  return preamble(test, kernel, settings) + Paster{}.paste(kernel.source + "\n#include \"standalone.cuh\"\n") +
         main_function(test, kernel, settings);
}

}  // namespace dogcat
