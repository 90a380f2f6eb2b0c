#include "harness/export/standalone_file.hpp"

#include <fmt/format.h>

#include "analysis/grading/judge.hpp"
#include "harness/export/file_text.hpp"
#include "harness/export/foreseen.hpp"
#include "harness/gpu/knobs.hpp"
#include "kernels/emit/emitter.hpp"
#include "kernels/emit/pasting.hpp"
#include "kernels/emit/text.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

using emit::joined;

std::string listed(const engine::Words& words) { return join(words, ", ", "{:#x}"); }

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
  std::string text = fmt::format("{}  experiment.layout = {};\n", main_opening(test, "Experiment"),
                                 struct_literal("Layout", kernel.layout));
  const GpuKnobs knobs{test, kernel.layout};
  for (const StressSettings& stress : settings.candidates)
    text += candidate_line(knobs.knobs(), stress, struct_literal("Settings", knobs.settings(stress)));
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
  std::string options;
  for (const std::string& folder : settings.cpp.include_dirs) options += " -I" + emit::quoted(folder);
  for (const std::string& define : settings.cpp.defines) options += " -D" + emit::quoted(define);
  return preamble(test, settings, "-arch=native" + options,
                  "The test's own instructions are in the functions play_P0, play_P1 and so on.") +
         fmt::format(
             "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < {0}0\n"
             "#error \"this test needs -arch=sm_{0} or later\"\n#endif\n\n",
             kernel.min_arch) +
         emit::with_device_files(kernel.source + "\n#include \"standalone.cuh\"\n") +
         main_function(test, kernel, settings);
}

}  // namespace dogcat
