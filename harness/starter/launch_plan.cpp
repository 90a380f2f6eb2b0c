#include "harness/starter/launch_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "analysis/report/escape.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/scanner.hpp"
#include "litmus/workload/cpp_types.hpp"
#include "litmus/workload/signatures.hpp"

namespace dogcat::starter {
namespace {

constexpr Type raw_word{TypeKind::bits, 4};
constexpr int shared_bytes_a_thread = 8;

bool can_name_location(const std::string& name) {
  try {
    const Test test = parse_test(fmt::format("PTX t {{ u32 {0}[2]; }} source \"k.cu\" launch k<<<1, 1>>>({0})", name));
    return test.launches.front().arguments.front().location == 0 && !syntax::is_constant(name);
  } catch (const InputError&) {
    return false;
  }
}

bool names_a_count(const std::string& name) {
  const std::string lower = lower_case(name);
  return lower == "n" || lower.starts_with("n_") || lower.starts_with("num") || lower.starts_with("len") ||
         lower.ends_with("size") || lower.ends_with("count");
}

class Planner {
 public:
  Planner(LaunchPlan& plan, std::set<std::string>& taken) : plan_{plan}, taken_{taken} {}

  // `type` is empty in PTX. `pointee` is what the PTX accesses through it, and `in_ptx` how the PTX declares it.
  void add(const std::string& name, const std::string& target, const Tokens& type, std::optional<Type> pointee,
           Type in_ptx, bool is_read) {
    const auto star = std::ranges::find_if(type, [](std::string_view token) { return token == "*" || token == "("; });
    const std::optional<CppType> named = cpp_type_named({type.begin(), star});
    PlannedArgument argument{.name = name, .type = named ? named->element : in_ptx, .target = target};
    if (star != type.end() || (!named && pointee)) {
      const bool is_plain = named && std::ranges::count(type, "*") < 2;
      const bool is_storable = type.empty() && pointee && !is_narrow_float(*pointee);
      argument.type = is_plain ? named->element : is_storable ? *pointee : raw_word;
      argument.elements = threads() * (is_plain ? named->elements : 1);
      argument.name = unused_name(name);
    } else if (argument.type.kind == TypeKind::floating) {
      argument.number = argument.type.bytes == 4 ? "1.0f" : "1.0";
    } else if (!named && (!type.empty() || !is_read)) {
      argument.number = "0";  // an enumeration, perhaps
    } else if (argument.type.bytes == 1) {
      argument.number = "1";
    }
    plan_.arguments.push_back(std::move(argument));
  }

  // One integer that counts gives each thread an element. Any other, such as a matrix's side, stays small.
  void choose_integers() {
    const auto is_open = [](const PlannedArgument& each) { return each.elements == 0 && each.number.empty(); };
    const auto counts = [&](const PlannedArgument& each) { return is_open(each) && names_a_count(each.name); };
    const auto open = std::ranges::count_if(plan_.arguments, is_open);
    const bool has_one_count = std::ranges::count_if(plan_.arguments, counts) == 1;
    const bool is_flat = plan_.facts.threads[1] == 1;
    for (PlannedArgument& each : plan_.arguments) {
      if (!is_open(each)) continue;
      const bool is_count = open == 1 || (has_one_count && counts(each));
      each.number = std::to_string(!is_flat   ? plan_.facts.threads[0] * plan_.facts.blocks[0]
                                   : is_count ? threads()
                                              : 8);
    }
  }

 private:
  [[nodiscard]] int threads() const { return volume(plan_.facts.blocks) * volume(plan_.facts.threads); }

  std::string unused_name(const std::string& wanted) {
    const std::string stem = can_name_location(wanted)         ? wanted
                             : can_name_location(wanted + "_") ? wanted + "_"
                                                               : "array";
    std::string name = stem;
    for (int copy = 2; !taken_.insert(name).second; ++copy) name = fmt::format("{}_{}", stem, copy);
    return name;
  }

  LaunchPlan& plan_;
  std::set<std::string>& taken_;
};

Tokens full_type(const Declarator& declarator) {
  Tokens type = declarator.type;
  if (declarator.is_array) type.emplace_back("*");
  return type;
}

// Its pointers and its numbers. The rest of it stays as `{}` leaves it.
void add_struct(Planner& planner, const std::string& target, const Tokens& type, const Declarations& source) {
  const auto arguments = std::ranges::find(type, "<");
  const auto members = arguments == type.begin() ? source.members.end() : source.members.find(arguments[-1]);
  if (members == source.members.end()) return;
  for (const Declarator& member : members->second) {
    const std::optional<CppType> named = cpp_type_named(member.type);
    const bool is_number =
        named && named->elements == 1 && named->element.kind != TypeKind::bits && !member.has_default;
    if (member.is_array || (!is_number && member.type.back() != "*")) continue;
    planner.add(std::string{member.name}, fmt::format("{}.{}", target, member.name), member.type, {}, raw_word, true);
  }
}

std::string size_text(const Dim3& size) {
  if (volume(size) == size[0]) return std::to_string(size[0]);
  return fmt::format("dim3({})", join(std::span{size}.first(size[2] == 1 ? 2 : 3), ", "));
}

std::string wrapper_name(std::size_t index) { return index == 0 ? "wrapper" : fmt::format("wrapper_{}", index + 1); }

std::string wrapper_text(const LaunchPlan& plan, std::size_t index) {
  std::vector<std::string> parameters;
  std::string assignments;
  for (const PlannedArgument& each : plan.arguments) {
    const std::string name = fmt::format("a{}", parameters.size());
    parameters.push_back(fmt::format("{} {}", each.elements > 0 ? "void*" : cpp_type(each.type), name));
    assignments += fmt::format("    {0} = (decltype({0})){1};\n", each.target, name);
  }
  std::vector<std::string> names;
  std::string declarations;
  for (const std::string& type : plan.parameter_types) {
    names.push_back(fmt::format("p{}", names.size()));
    const bool is_simple = type.find('(') == std::string::npos;
    declarations +=
        fmt::format("    {} {}{{}};\n", is_simple ? type : fmt::format("decltype(({})0)", type), names.back());
  }
  return fmt::format("  __global__ void {}({}) {{\n{}{}    {}({});\n  }}\n", wrapper_name(index),
                     join(parameters, ", "), declarations, assignments, plan.kernel, join(names, ", "));
}

std::string wrapped_source(const std::string& source, std::span<const LaunchPlan> plans) {
  std::string text = fmt::format(R"(prelude {{
  // A launch cannot pass a struct. So the file's kernels become device functions here, and a wrapper builds it.
  #undef __global__
  #define __global__ __device__
  #undef __launch_bounds__
  #define __launch_bounds__(...)
  #undef __grid_constant__
  #define __grid_constant__
  #include "{}"
  #undef __global__
  #define __global__ __attribute__((global))
)",
                                 source);
  for (std::size_t index = 0; index < plans.size(); ++index) text += wrapper_text(plans[index], index);
  return text + "}\n";
}

std::string launch_text(const LaunchPlan& plan, const std::string& kernel) {
  std::vector<std::string> arguments;
  std::vector<std::string> numbers;
  for (const PlannedArgument& each : plan.arguments) {
    arguments.push_back(each.elements > 0 ? each.name : each.number);
    if (each.elements == 0) numbers.push_back(fmt::format("{} = {}", each.name, each.number));
  }
  return fmt::format("launch {}{}<<<{}, {}{}>>>({}){}\n", plan.facts.is_cooperative ? "cooperative " : "", kernel,
                     size_text(plan.facts.blocks), size_text(plan.facts.threads),
                     plan.dynamic_shared_bytes > 0 ? fmt::format(", {}", plan.dynamic_shared_bytes) : "",
                     join(arguments, ", "), numbers.empty() ? "" : "  // " + join(numbers, ", "));
}

}  // namespace

LaunchPlan plan_launch(const CompiledCode& code, const KernelSignature& signature, const KernelDeclaration* declared,
                       const Declarations& source, std::set<std::string>& taken) {
  const CppSignature cpp = split_signature(signature);
  const bool is_ptx = SourceFile{code.file}.is_ptx();
  // In PTX a name that is written in full cannot be mistaken for an overload's.
  const bool is_plain_name = cpp.name.find_first_of("<(") == std::string::npos;
  LaunchPlan plan{.kernel = is_ptx && !is_plain_name ? signature.name : cpp.name, .facts = facts_of(code, signature)};
  if (declared != nullptr && signature.demangled == signature.name) plan.kernel = declared->name;
  if (plan.facts.has_dynamic_shared) plan.dynamic_shared_bytes = shared_bytes_a_thread * volume(plan.facts.threads);
  const bool has_names = declared != nullptr && declared->parameters.size() == signature.parameters.size();
  Planner planner{plan, taken};
  for (std::size_t index = 0; index < signature.parameters.size(); ++index) {
    const Tokens type = !cpp.parameters.empty() ? syntax::cpp_tokens(cpp.parameters[index])
                        : has_names             ? full_type(declared->parameters[index])
                                                : Tokens{};
    plan.parameter_types.push_back(cpp.parameters.empty() ? join(type, " ") : cpp.parameters[index]);
    const std::string target = fmt::format("p{}", index);
    const std::string name{has_names ? declared->parameters[index].name : ""};
    if (signature.parameter_types[index].bytes == signature.parameters[index].bytes) {
      planner.add(name.empty() ? fmt::format("arg{}", index) : name, target, type, plan.facts.pointees[index],
                  signature.parameter_types[index], plan.facts.is_read[index]);
    } else {
      plan.takes_struct = true;
      add_struct(planner, target, type, source);
    }
  }
  planner.choose_integers();
  return plan;
}

std::string test_text(const std::string& source, std::span<const LaunchPlan> plans,
                      std::span<const std::string> notes) {
  std::string locations;
  std::string example;
  for (const LaunchPlan& plan : plans) {
    for (const PlannedArgument& each : plan.arguments) {
      if (each.elements == 0) continue;
      locations += fmt::format("  {} {}[{}];\n", to_string(each.type), each.name, each.elements);
      example = each.name;
    }
  }
  std::string text = fmt::format(R"(PTX {}
// The sizes and the data below are guesses, and a verdict holds for them alone. Make them a small case of your own.
{{
  // Memory starts as zeros. To fill it, write `u32 a[64] = 1;` or `u32 a[2] = {{1, 2}};`.
{}}}
)",
                                 report::file_name(std::filesystem::path{source}.stem().string()), locations);
  const bool wraps = std::ranges::any_of(plans, &LaunchPlan::takes_struct);
  text += wraps ? wrapped_source(source, plans) : fmt::format("source \"{}\"\n", source);
  for (std::size_t index = 0; index < plans.size(); ++index) {
    text += launch_text(plans[index], wraps ? wrapper_name(index) : plans[index].kernel);
  }
  for (const std::string& note : notes) text += fmt::format("// {}\n", note);
  text += "// As it stands, this claims that nothing races, traps, goes out of bounds or hangs.\n";
  return example.empty()
             ? text
             : text + fmt::format("// To claim a result too, add a line such as: forall ({}[0] == 0)\n", example);
}

}  // namespace dogcat::starter
