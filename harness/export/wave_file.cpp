#include "harness/export/wave_file.hpp"

#include "harness/waves/wave_gpus.hpp"
#include "harness/waves/wave_knobs.hpp"
#include "kernels/emit/pasting.hpp"
#include "kernels/rewrite/wave_program.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {

std::span<const EmbeddedFile> wave_host_files();

namespace {

// Line by line, so that it can be read, and so that nothing in it can end the literal.
std::string text_literal(const std::string& text) {
  std::string literal = "\"\"";
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).empty()) continue;
    std::string quoted = emit::quoted(std::string{trim(line)});
    literal.append("\n      ").append(quoted.insert(quoted.size() - 1, "\\n"));
  }
  return literal;
}

std::string formula_expression(const Test& test, const std::vector<Observable>& order, const Formula& formula) {
  using enum Formula::Kind;
  if (formula.kind == hybrid) throw Unsupported{"it runs in waves and asks about hybrids, which only dogcat can tell"};
  if (formula.kind == comparison) {
    const Type type = comparison_type(test, formula);
    const auto value_of = [&](const Term& term) {
      if (!term.observable) return emit::literal(term.constant, type.bytes);
      const Type own = type_of(test, *term.observable);
      const auto index = std::ranges::find(order, *term.observable) - order.begin();
      return emit::converted(fmt::format("{}(values[{}])", emit::bits_type(own.bytes), index), own, type);
    };
    return "(" + emit::compared(formula.relation, type, value_of(formula.left), value_of(formula.right)) + ")";
  }
  std::vector<std::string> parts;
  parts.reserve(formula.children.size());
  for (const Formula& child : formula.children) parts.push_back(formula_expression(test, order, child));
  return fmt::format("{}({})", formula.kind == negation ? "!" : "",
                     emit::joined(parts, formula.kind == conjunction ? " && " : " || "));
}

std::string question_lines(const Test& test) {
  const std::vector<Observable> order = observables(test);
  std::string text;
  for (const Observable& observable : order) {
    const Type type = type_of(test, observable);
    const char format = is_narrow_float(type) || type == predicate_type ? 'b' : to_string(type).front();
    text += fmt::format("  experiment.columns.push_back({{{}, '{}', {}}});\n", emit::quoted(name_of(test, observable)),
                        format, type.bytes);
  }
  if (!test.has_condition()) return text;
  return text + fmt::format("  experiment.is_target = [](const Values& values) {{\n    return {} && {}{};\n  }};\n",
                            test.filter ? formula_expression(test, order, *test.filter) : "true",
                            test.quantifier == Quantifier::forall ? "!" : "",
                            formula_expression(test, order, test.condition));
}

std::string plan_lines(const WavePlan& plan) {
  std::string text = fmt::format(
      "  dogcat::WavePlan& plan = experiment.plan;\n  plan.stops_trap = {};\n  plan.instance_bytes = {};\n"
      "  static const std::uint8_t image[] = {{{}{}0}};\n  plan.image.assign(image, image + {});\n",
      plan.stops_trap, plan.instance_bytes, join(plan.image, ","), plan.image.empty() ? "" : ",", plan.image.size());
  for (const wave::Span& slot : plan.slots)
    text += fmt::format("  plan.slots.push_back({{{}, {}}});\n", slot.offset, slot.bytes);
  for (const KeyWord& word : plan.key_words)
    text += fmt::format("  plan.key_words.push_back({{0, {{{}, {}}}}});\n", word.span.offset, word.span.bytes);
  for (const Stop& stop : plan.stops) {
    text += fmt::format("  plan.stops.push_back({{dogcat::Stop::Kind({}), {}}});\n", static_cast<int>(stop.kind),
                        emit::quoted(stop.words));
  }
  for (const WaveKernel& kernel : plan.kernels) {
    const WaveQueue& queue = kernel.queue;
    text += fmt::format("  plan.kernels.push_back({{{},\n      \"{}\", {}, {}, {}, {}, {{0, {}, {}, {}, {{{}}}}}}});\n",
                        text_literal(kernel.ptx), kernel.entry, kernel.blocks, kernel.threads, kernel.cluster_blocks,
                        kernel.dynamic_shared_bytes, queue.stream, queue.is_dependent, queue.overlaps,
                        join(queue.awaited, ", "));
  }
  return text;
}

}  // namespace

std::string wave_file(const Test& test, const Test& compiled, int arch, const ExportSettings& settings) {
  const WavePlan plan = rewrite_for_waves(compiled).plan;
  if (plan.gpus > 1) throw Unsupported{"it needs several GPUs, and an exported file uses one"};
  std::string text = preamble(test, settings, "-std=c++20",
                              "The kernel is the PTX in main(), where a `.loc` above 1000000 marks each of the test's "
                              "own instructions.");
  text += emit::with_device_files("#include \"harness/export/wave_main.cuh\"\n", wave_host_files());
  text += main_opening(test, "WaveExperiment") + question_lines(test);
  const std::vector<Knob> knobs = wave_knobs(compiled);
  for (const StressSettings& stress : settings.candidates) {
    text += candidate_line(knobs, stress, struct_literal("dogcat::WaveStress", wave_stress(knobs, stress, 0)));
  }
  return text + plan_lines(plan) +
         fmt::format("  experiment.between_waves = {};\n  return run_waves(experiment, argc, argv);\n}}\n",
                     text_literal(compile_between_waves(arch).ptx));
}

}  // namespace dogcat
