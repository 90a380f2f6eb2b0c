#include "harness/starter/starter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <utility>

#include "analysis/model/exploration/exploration.hpp"
#include "analysis/report/escape.hpp"
#include "harness/starter/launch_plan.hpp"
#include "kernels/frontend/frontend.hpp"
#include "kernels/toolchain/user_files.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/workload/compiled_workload.hpp"
#include "litmus/workload/cpp_types.hpp"
#include "litmus/workload/signatures.hpp"

namespace dogcat::starter {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_launches = 8;
constexpr int most_fittings = 16;
constexpr int fewest_threads_a_side = 8;
constexpr std::int64_t steps_of_a_fitting = 4'000'000;

struct TemplateGuess {
  const char* type;
  const char* number;
};
constexpr std::array template_guesses{TemplateGuess{"float", "64"}, TemplateGuess{"int", "64"},
                                      TemplateGuess{"int", "4"}};

std::string instance_name(const KernelDeclaration& kernel, const TemplateGuess& guess) {
  std::vector<std::string> arguments;
  for (const Declarator& parameter : kernel.template_parameters) {
    if (parameter.has_default || parameter.type.empty() || parameter.type.back() == ".") break;
    const std::string_view kind = parameter.type.front();
    const std::string name = lower_case(parameter.name);
    const bool is_tile = name.find("tile") != std::string::npos || name.find("items") != std::string::npos;
    if (kind == "typename" || kind == "class") {
      arguments.emplace_back(guess.type);
    } else if (kind == "bool") {
      arguments.emplace_back("true");
    } else if (kind == "auto" || cpp_type_named(parameter.type)) {
      arguments.emplace_back(is_tile ? "8" : guess.number);
    } else {
      // An enumeration is most often declared beside the kernel.
      const std::size_t scope = parameter.type.size() == 1 ? kernel.name.rfind(':') + 1 : 0;
      arguments.push_back(fmt::format("({}{})0", kernel.name.substr(0, scope), join(parameter.type, "")));
    }
  }
  return kernel.is_template ? fmt::format("{}<{}>", kernel.name, join(arguments, ", ")) : kernel.name;
}

std::string without_arguments(const std::string& kernel) { return kernel.substr(0, kernel.find('<')); }

bool is_from_library(const std::string& kernel) {
  return kernel.starts_with("cub::") || kernel.starts_with("thrust::") || kernel.starts_with("cuda::");
}

// Relative to the test's folder, as the system will resolve it from there.
std::string source_path(const fs::path& file, const fs::path& test) {
  const auto folder_of_file = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path).parent_path());
  };
  return (folder_of_file(file) / file.filename()).lexically_relative(folder_of_file(test)).string();
}

class Starter {
 public:
  Starter(const std::string& file, const std::string& test_path, const std::vector<std::string>& only,
          CppOptions options)
      : file_{file},
        test_path_{test_path == "-" ? "new.litmus" : test_path},
        source_{source_path(file, test_path_)},
        only_{only},
        options_{std::move(options)},
        is_ptx_{SourceFile{file}.is_ptx()},
        code_{is_ptx_ ? "" : read_source(file, options_)},
        declarations_{read_declarations(code_)} {}

  StarterTest write() && {
    find_kernels();
    if (plans_.empty()) fail_for_want_of_kernels();
    const Test test = compile_plans();
    for (std::size_t index = 0; test.workload && index < plans_.size(); ++index) fit(plans_[index], *test.code, index);
    if (test.problem) warnings_.push_back("the checker cannot judge it: " + *test.problem);
    return {test_text(source_, plans_, notes_), std::move(warnings_)};
  }

 private:
  // With no kernel, all that the file instantiates by itself.
  [[nodiscard]] CompiledCode compile(const std::string& kernel) const {
    const std::string text =
        fmt::format("PTX new {{ }}\nsource \"{}\"\nlaunch {}<<<1, 1>>>()\n", source_, kernel.empty() ? "k" : kernel);
    const bool can_be_named =
        source_.find_first_of("\"\n") == std::string::npos && source_.find("${") == std::string::npos;
    Test test = can_be_named ? parse_test(text, test_path_) : Test{};
    if (!can_be_named || test.sources.front().path != source_) {
      throw InputError{report::single_line(file_) + ": a test cannot spell this path", "give the file a plainer name"};
    }
    test.name = file_;
    if (kernel.empty()) test.launches.clear();
    return launched_code(test, options_);
  }

  bool is_wanted(const std::string& kernel) {
    const std::string name = without_arguments(kernel);
    known_.push_back(name);
    return only_.empty() || std::ranges::any_of(only_, [&](const std::string& each) {
             return name == without_arguments(each) || name.ends_with("::" + without_arguments(each));
           });
  }

  // The note goes into the test too.
  void warn(const std::string& note, const std::string& details = {}) {
    notes_.push_back(report::single_line(note));
    warnings_.push_back(notes_.back() + (details.empty() ? "" : "\n" + details));
  }

  void leave_out(const std::string& kernel, const std::string& why, const std::string& details = {}) {
    warn(fmt::format("{} is not launched: {}", kernel, why), details);
  }

  void add_plan(const CompiledCode& code, const KernelSignature& signature, const KernelDeclaration* declared) {
    LaunchPlan plan = plan_launch(code, signature, declared, declarations_, names_);
    if (plans_.size() == most_launches) {
      leave_out(plan.kernel, fmt::format("only {} are, unless --kernel chooses others", most_launches));
    } else if (plan.takes_struct && (is_ptx_ || declarations_.launches_kernels)) {
      leave_out(plan.kernel, "it takes a struct by value, which a launch cannot pass",
                is_ptx_ ? "" : "  a wrapper can, once the kernel is in a file with no <<<...>>> of its own");
    } else {
      plans_.push_back(std::move(plan));
    }
  }

  // A template that the file never uses, or a static kernel that it never launches.
  void instantiate(const KernelDeclaration& declared) {
    std::vector<std::string> names;
    std::ranges::copy_if(only_, std::back_inserter(names), [&](const std::string& each) {
      return each.ends_with('>') && declared.name.ends_with(without_arguments(each));
    });
    const bool is_guess = names.empty() && declared.is_template;
    if (!names.empty()) {
      names = {declared.name + names.front().substr(names.front().find('<'))};
    } else {
      for (const TemplateGuess& guess : template_guesses) names.push_back(instance_name(declared, guess));
    }
    names.erase(std::unique(names.begin(), names.end()), names.end());
    std::string first_error;
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::string name = names[index];
      try {
        const CompiledCode code = compile(name);
        const std::vector<KernelSignature> kernels = list_kernels(code.ptx, code.file);
        const KernelSignature& kernel = *std::ranges::find(kernels, code.kernels.front(), &KernelSignature::name);
        // In a kernel of two dimensions, a number is most often the side of the block. Failing that, the guess stands.
        if (is_guess && index == 0 && facts_of(code, kernel).threads[1] > 1) {
          names.insert(names.begin() + 1, {instance_name(declared, {template_guesses.front().type, "8"}), name});
          continue;
        }
        if (is_guess) warn("the template arguments of " + name + " are a guess");
        return add_plan(code, kernel, &declared);
      } catch (const InputError& error) {
        if (first_error.empty()) first_error = error.what();
      }
    }
    leave_out(declared.name,
              declared.is_template ? "it does not compile as " + names.front() + "; give its arguments with --kernel"
                                   : "the compiler does not know it",
              declared.is_template ? first_error : "");
  }

  void find_kernels() {
    const CompiledCode code = compile("");
    std::vector<KernelSignature> compiled = list_kernels(code.ptx, code.file);
    const bool gives_arguments =
        std::ranges::any_of(only_, [](const std::string& each) { return each.ends_with('>'); });
    for (const KernelDeclaration& declared : declarations_.kernels) {
      if (!is_wanted(declared.name)) continue;
      const auto instance = std::ranges::find_if(compiled, [&](const KernelSignature& each) {
        const std::string name = without_arguments(split_signature(each).name);
        const bool is_it =
            name == declared.name || (each.name == each.demangled && declared.name.ends_with("::" + name));
        return is_it && (declared.is_template || each.parameters.size() == declared.parameters.size());
      });
      if (plans_.size() == most_launches && instance == compiled.end()) {
        leave_out(declared.name, "--kernel chooses it");
      } else if (instance == compiled.end() || (declared.is_template && gives_arguments)) {
        instantiate(declared);
      } else {
        add_plan(code, *instance, &declared);
        compiled.erase(instance);
      }
    }
    // The rest come from macros, from headers, or from another compiler.
    const std::vector<std::string> spelt_out = known_;
    for (const KernelSignature& each : compiled) {
      const std::string name = without_arguments(split_signature(each).name);
      const bool is_new = std::ranges::none_of(
          spelt_out, [&](const std::string& known) { return known == name || known.ends_with("::" + name); });
      if (is_new && !is_from_library(name) && is_wanted(name)) add_plan(code, each, nullptr);
    }
  }

  [[noreturn]] void fail_for_want_of_kernels() const {
    if (!warnings_.empty()) throw InputError{file_ + ": no kernel can be launched\n" + join(warnings_, "\n")};
    if (known_.empty()) {
      throw InputError{file_ + " defines no kernel",
                       "to test device functions, start from `dogcat new` and give it C++ bodies"};
    }
    throw InputError{fmt::format("{} has no kernel '{}'", file_, only_.front()), "it has " + join(known_, ", ")};
  }

  [[nodiscard]] Test compiled(std::span<const LaunchPlan> plans) const {
    return with_workload(parse_test(test_text(source_, plans), test_path_), options_);
  }

  // Leaves out the plans for which `obstacle` has words.
  void leave_out_if(const std::string& why, const std::function<std::string(const LaunchPlan&)>& obstacle) {
    std::erase_if(plans_, [&](const LaunchPlan& plan) {
      const std::string details = obstacle(plan);
      if (!details.empty()) leave_out(plan.kernel, why, details);
      return !details.empty();
    });
  }

  [[nodiscard]] std::string error_of(std::span<const LaunchPlan> plans) const {
    try {
      static_cast<void>(compiled(plans));
      return {};
    } catch (const InputError& error) {
      return error.what();
    }
  }

  // One kernel that cannot be launched must not cost the others their test. What has compiled once is in the cache.
  Test compile_plans() {
    if (std::ranges::any_of(plans_, &LaunchPlan::takes_struct)) {
      leave_out_if("--kernel gives it a test of its own", [](const LaunchPlan& plan) {
        return std::ranges::count(plan.parameter_types, "") > 0 ? "  its types are not spelt out, so it gets no wrapper"
                                                                : "";
      });
    }
    if (!plans_.empty() && !error_of(plans_).empty()) {
      leave_out_if("no launch was found that suits it", [&](const LaunchPlan& plan) { return error_of({&plan, 1}); });
    }
    if (const std::string error = plans_.empty() ? "" : error_of(plans_); !error.empty()) {
      leave_out_if("--kernel gives it a test of its own",
                   [&](const LaunchPlan& plan) { return plan.takes_struct ? error : ""; });
    }
    if (plans_.empty()) fail_for_want_of_kernels();
    return compiled(plans_);
  }

  [[nodiscard]] bool enlarge(LaunchPlan& plan, const std::string& overrun) const {
    const int most_elements = limits::launch_elements / static_cast<int>(std::max<std::size_t>(names_.size(), 1));
    for (PlannedArgument& each : plan.arguments) {
      if (each.elements == 0 || overrun.find("`" + each.name + "`") == std::string::npos) continue;
      return std::exchange(each.elements, std::min(4 * each.elements, most_elements)) < most_elements;
    }
    constexpr int most_shared_bytes = 48 << 10;  // more takes an attribute in the user's own launch
    int& bytes = plan.dynamic_shared_bytes;
    return bytes > 0 && std::exchange(bytes, std::min(4 * bytes, most_shared_bytes)) < most_shared_bytes;
  }

  // A shared array of a fixed size cannot grow, but the block can shrink, unless the kernel says how large it is.
  [[nodiscard]] static bool shrink(LaunchPlan& plan) {
    int& side = plan.facts.threads[plan.facts.threads[1] > 1 ? 1 : 0];
    if (plan.facts.requires_threads || side < 2 * fewest_threads_a_side) return false;
    side /= 2;
    return true;
  }

  // The checker runs the launch, and what it overruns grows: a guess of ours must not be taken for the user's bug.
  void fit(LaunchPlan& plan, CompiledCode code, std::size_t index) {
    code.kernels = {code.kernels[index]};
    LaunchPlan trial = plan;
    for (int round = 1;; ++round) {
      const Test test = with_code(parse_test(test_text(source_, {&trial, 1}), test_path_), code);
      std::vector<exploration::Fault> faults;
      try {
        const auto is_target = [](const Outcome& /*outcome*/) { return false; };
        faults = exploration::explore(test.workload, {.is_target = is_target, .steps = steps_of_a_fitting}).faults;
      } catch (const Unsupported& refusal) {
        return warnings_.push_back(fmt::format("the checker cannot judge {}: {}", plan.kernel, refusal.what()));
      }
      const auto overrun =
          std::ranges::find(faults, exploration::Fault::Kind::out_of_bounds, &exploration::Fault::kind);
      if (overrun == faults.end()) break;
      const bool is_fixed = std::ranges::any_of(test.workload->module.variables, [&](const Variable& each) {
        return each.space == StateSpace::shared && each.bytes > 0 &&
               overrun->what.find("`" + each.name + "`") != std::string::npos;
      });
      if (round == most_fittings || !(is_fixed ? shrink(trial) : enlarge(trial, overrun->what))) {
        return warn(plan.kernel + " goes out of bounds under this launch, which may be the guess's fault",
                    "  it " + overrun->what);
      }
    }
    plan = trial;
  }

  std::string file_;
  std::string test_path_;
  std::string source_;  // as the test names it
  std::vector<std::string> only_;
  CppOptions options_;
  bool is_ptx_;
  std::string code_;
  Declarations declarations_;
  std::vector<std::string> known_;  // the names of the file's kernels
  std::set<std::string> names_;     // of the locations
  std::vector<LaunchPlan> plans_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
};

}  // namespace

StarterTest table_template(const std::string& test_path) {
  const std::string name = test_path == "-" ? "my-test" : report::file_name(fs::path{test_path}.stem().string());
  return {"PTX " + name + R"(
"One block writes data and sets a flag, and another waits for the flag. Is the data always fresh?"
// `dogcat check --explain` on this file says what PTX allows, and `dogcat run` what your GPU does.
// To test a kernel as you wrote it, start from `dogcat new FILE.cu` instead.
{
  // The memory, with its types and first values. `shared u32 x = 0;` would be in shared memory.
  u32 data = 0; u32 flag = 0;
  // Your own words for outcomes, which results then use.
  @outcome "flag seen, data stale" P1:r1 == 0;
  @outcome "flag seen, data fresh" P1:r1 == 42;
  @timeout "flag never seen";
}
// A column of PTX for each thread. `cta` is the thread's block.
// Try st.volatile and ld.volatile for the flag: the claim then breaks, and `dogcat fix` mends it.
 P0@cta 0               | P1@cta 1                ;
 st.weak data, 42       | WAIT:                   ;
 st.release.gpu flag, 1 | ld.acquire.gpu r0, flag ;
                        | beq r0, 0, WAIT         ;
                        | ld.weak r1, data        ;
// `~exists` claims that this never happens. `exists` would ask how often it does, and `forall` claim that it always does.
~exists (P1:r1 == 0)
)"};
}

StarterTest launch_test(const std::string& file, const std::string& test_path, const std::vector<std::string>& only,
                        CppOptions options) {
  if (options.arch.empty()) options.arch = "90";
  return Starter{file, test_path, only, std::move(options)}.write();
}

}  // namespace dogcat::starter
