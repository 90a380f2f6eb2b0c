// `dogcat fix`: the least changes that forbid a test's asked outcome, and on a GPU what each costs.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <numeric>

#include "analysis/diagnose/diagnosis.hpp"
#include "analysis/fix/fix.hpp"
#include "analysis/repair/cures.hpp"
#include "analysis/report/wording.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/device_choice.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "harness/measure/fix_cost.hpp"
#include "kernels/frontend/frontend.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"
#include "litmus/workload/compiled_code.hpp"
#include "results/output_file.hpp"

namespace dogcat {
namespace {

constexpr Seconds launch_time{0.02};

// Without `--device`, a missing GPU only leaves the fixes unranked.
std::unique_ptr<Backend> backend_for_ranking(const Arguments& arguments) {
  const std::optional<int> gpu = chosen_gpu(arguments);
  if (!gpu) return nullptr;
  try {
    return make_gpu_backend(*gpu, {});
  } catch (const RunError&) {
    if (arguments.has("--device")) throw;
    return nullptr;
  }
}

std::string speed_text(const Speed& speed, const Speed& unfixed) {
  if (speed.median == 0) return "not measured: " + speed.problem;
  std::string rate =
      fmt::format("{:.3g} iterations a second ({:.3g} to {:.3g})", speed.median, speed.slowest, speed.fastest);
  if (unfixed.median == 0 || &speed == &unfixed) return rate;
  return fmt::format("{:.2f} times the unfixed test's time, {}", unfixed.median / speed.median, rate);
}

class Ranking {
 public:
  // `contestants` gives the fixed tests, and last the unfixed one. It is called only if there is a GPU.
  Ranking(std::size_t fixes, const Arguments& arguments, const std::function<std::vector<Test>(int arch)>& contestants)
      : order_(fixes) {
    std::iota(order_.begin(), order_.end(), 0);
    const std::unique_ptr<Backend> backend = backend_for_ranking(arguments);
    if (!backend) return;
    const DeviceInfo gpu = backend->device();
    speeds_ = measure_speeds(*backend, contestants(std::stoi(gpu.arch.substr(3))), launch_time);
    std::ranges::stable_sort(order_, std::greater{}, [&](std::size_t index) { return speeds_[index].median; });
    heading_ = fmt::format("Cheapest first, by the median of {} launches on {}.\nUnfixed: {}\n", speed_launches,
                           gpu.name, speed_text(speeds_.back(), speeds_.back()));
  }

  [[nodiscard]] bool is_measured() const { return !speeds_.empty(); }
  [[nodiscard]] const std::string& heading() const { return heading_; }
  // Ranks count from 1.
  [[nodiscard]] std::size_t index_at(std::size_t rank) const { return order_[rank - 1]; }
  [[nodiscard]] std::string cost_at(std::size_t rank) const {
    return speed_text(speeds_[index_at(rank)], speeds_.back());
  }

 private:
  std::vector<std::size_t> order_;
  std::vector<Speed> speeds_;
  std::string heading_ = "Unranked: measuring their cost takes a GPU.\n";
};

// In waves, whatever it would suit, since a cure may not suit the other engine, whose rate is far higher.
Test compiled_for_ranking(const Test& test, const repair::Overlay& overlay, CppOptions options, int arch) {
  if (!test.is_compiled()) return test;
  options.overlay = overlay;
  if (options.arch.empty()) options.arch = std::to_string(arch);
  Test compiled = with_workload(test, options);
  if (!compiled.code) return compiled;
  auto code = std::make_shared<CompiledCode>(*compiled.code);
  code->suits_table_engine = false;
  compiled.code = std::move(code);
  return compiled;
}

void save(const std::filesystem::path& folder, const std::string& name, const std::string& text) {
  std::error_code ignored;  // writing the file reports it
  std::filesystem::create_directories(folder, ignored);
  write_file_atomically(folder / name, text);
}

void save(const std::filesystem::path& folder, Test test, std::size_t rank) {
  test.name += fmt::format("-fix{}", rank);
  save(folder, fmt::format("fix{}.litmus", rank), print_test(test));
}

// A cure that changes other files than the test is a diff alone: a copy of a source would not find its neighbours.
void save(const std::filesystem::path& folder, const repair::Cure& cure, std::size_t rank) {
  save(folder, fmt::format("fix{}.diff", rank), cure.diff);
  if (!cure.rebuilt.overlay.empty()) return;
  Test test = cure.rebuilt.test;
  for (SourceFile& source : test.sources) {
    source.path = std::filesystem::relative(std::filesystem::path{test.file}.parent_path() / source.path,
                                            std::filesystem::absolute(folder));
  }
  save(folder, std::move(test), rank);
}

std::string cures_text(const Test& test, const CppOptions& options, const Arguments& arguments) {
  const model::Verdicts verdicts{test};
  const repair::Cures found = repair::find_cures(verdicts, [&](Test edited, const repair::Overlay& overlay) {
    CppOptions overlaid = options;
    overlaid.overlay = overlay;
    return with_workload(std::move(edited), overlaid);
  });
  const std::vector<repair::Cure>& cures = found.cures;
  if (cures.empty())
    return fmt::format("{}: {}\n{}", test.name, found.remark, diagnostics_text(diagnose::violations_of(verdicts)));
  const Ranking ranking{
      cures.size(), arguments, [&](int arch) {
        std::vector<Test> tests;
        tests.reserve(cures.size() + 1);
        for (const repair::Cure& cure : cures)
          tests.push_back(compiled_for_ranking(cure.rebuilt.test, cure.rebuilt.overlay, options, arch));
        tests.push_back(compiled_for_ranking(test, {}, options, arch));
        return tests;
      }};
  std::string text = fmt::format("{}: {} to fix it{}\n", test.name, report::counted(cures.size(), "minimal way"),
                                 cures.size() > 1 && !ranking.is_measured() ? ", the lightest first" : "");
  if (ranking.is_measured()) text += ranking.heading();
  for (std::size_t rank = 1; rank <= cures.size(); ++rank) {
    const repair::Cure& cure = cures[ranking.index_at(rank)];
    std::string diff = cure.diff;
    std::erase(diff, '\r');
    text += fmt::format("\nFix {}: {}\n{}{}\n", rank, join(cure.changes, ";\n  and "), diff, cure.checked);
    if (ranking.is_measured()) text += fmt::format("Cost: {}\n", ranking.cost_at(rank));
    if (const auto folder = arguments.one("--out")) save(*folder, cure, rank);
  }
  if (!test.launches.empty()) text += "\nThe checks are for this launch's size and data.\n";
  return text;
}

std::string present(const Test& test, const std::vector<Fix>& fixes, const Arguments& arguments) {
  std::string text = fmt::format("{}: {} minimal way{} to forbid the outcome\n", test.name, fixes.size(),
                                 fixes.size() == 1 ? "" : "s");
  // All are spelt as PTX, since classic CUDA C++ has no acquire or release.
  const Ranking ranking{fixes.size(), arguments, [&](int /*arch*/) {
                          std::vector<Test> tests;
                          tests.reserve(fixes.size() + 1);
                          for (const Fix& fix : fixes) tests.push_back(fix.test);
                          tests.push_back(test);
                          for (Test& one : tests) one.spelling = Spelling::ptx;
                          return tests;
                        }};
  text += ranking.heading();
  for (std::size_t rank = 1; rank <= fixes.size(); ++rank) {
    const std::size_t index = ranking.index_at(rank);
    text += fmt::format("\nFix {}{}\n{}", rank, ranking.is_measured() ? ": " + ranking.cost_at(rank) : "",
                        fixes[index].diff);
    if (const auto folder = arguments.one("--out")) save(*folder, fixes[index].test, rank);
  }
  return text;
}

ExitStatus run_fix(const Arguments& arguments) {
  const std::vector<Test> tests = selected_tests(arguments);
  if (tests.size() != 1) {
    throw InputError{fmt::format("fix takes one test, and this selects {}", tests.size()),
                     "name one of those that 'dogcat list' shows for it, or narrow a family with --set"};
  }
  const CppOptions options = cpp_options(arguments);
  const Test test = with_workload(tests.front(), options);
  if (repair::suits_cures(test)) {
    Terminal{stdout}.write(indented(cures_text(test, options, arguments), 0));
    return ExitStatus::ok;
  }
  const Advice advice = find_fixes(test);
  std::string text = advice.fixes.empty() ? test.name + ": " : present(test, advice.fixes, arguments);
  if (!advice.remark.empty()) text += (advice.fixes.empty() ? "" : "\n") + advice.remark + '\n';
  Terminal{stdout}.write(indented(text, 0));
  return ExitStatus::ok;
}

}  // namespace

Command fix_command() {
  Option device = device_option();
  device.help = "Rank the fixes on GPU N (default: GPU 0 if there is one); 'cpu' leaves them unranked";
  return {
      .name = "fix",
      .summary = "Find the least orderings, scopes, fences and barriers that cure a kernel or forbid an outcome",
      .options = {tests_option(true),
                  set_option(),
                  include_option(),
                  define_option(),
                  arch_option(),
                  device,
                  {"--out", "DIR", "Write the fixed tests there, as fix1.litmus and so on; for C++, also fix1.diff"}},
      .examples = {"dogcat fix my.litmus", "dogcat fix my.litmus --out fixed && dogcat run fixed"},
      .run = run_fix};
}

}  // namespace dogcat
