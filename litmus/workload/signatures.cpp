#include "litmus/workload/signatures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"

namespace dogcat {
namespace {

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t found = text.find(part); found != std::string::npos; found = text.find(part, found)) {
    text.erase(found, part.size());
  }
}

// As the demangler and a programmer both come to, more or less.
std::string plain_name(std::string name) {
  if (name.starts_with("::")) name.erase(0, 2);
  erase_all(name, " int");
  erase_all(name, " ");
  return name;
}

std::string without_template_arguments(const std::string& name) { return name.substr(0, name.find('<')); }

bool is_pointer(const std::string& parameter) { return parameter.ends_with('*'); }

bool looks_like_float(const std::string& number) {
  const std::string lower = lower_case(number);
  return lower.find("0x") == std::string::npos && lower != "ones" &&
         (lower.starts_with("0d") || lower.find_first_of(".ef") != std::string::npos);
}

// Negative if the launch does not name the kernel.
int fitness(const Test& test, const KernelLaunch& launch, const KernelSignature& kernel) {
  constexpr int named_in_full = 1 << 20;
  constexpr int right_count = 1 << 16;
  const CppSignature signature = split_signature(kernel);
  const std::string name = plain_name(signature.name);
  const std::string wanted = plain_name(launch.kernel);
  const bool exact = kernel.name == launch.kernel || name == wanted;
  // The compiler may have deduced the template arguments, or the last of them.
  const std::string given = wanted.ends_with('>') ? wanted.substr(0, wanted.size() - 1) + "," : wanted + "<";
  if (!exact && !name.starts_with(given)) return -1;
  if (kernel.parameters.size() != launch.arguments.size()) return 0;
  int score = right_count + (kernel.name == launch.kernel ? named_in_full : 0) + (exact ? 1 : 0);
  for (std::size_t index = 0; index < signature.parameters.size(); ++index) {
    const LaunchArgument& argument = launch.arguments[index];
    std::string parameter = signature.parameters[index];
    if (parameter.ends_with("long*") && parameter.find("long long") == std::string::npos) {
      parameter.insert(parameter.size() - 1, " long");
    }
    if (is_pointer(parameter) == (argument.location >= 0)) score += 8;
    if (looks_like_float(argument.number) == (parameter == "float" || parameter == "double")) score += 2;
    if (parameter == cpp_type(test, argument)) score += 4;
  }
  return score;
}

class ArgumentPacker {
 public:
  ArgumentPacker(const Test& test, const KernelLaunch& launch, const KernelSignature& kernel, std::size_t index)
      : test_{test},
        argument_{launch.arguments[index]},
        bytes_{kernel.parameters[index].bytes},
        declared_{kernel.parameter_types[index]} {
    const CppSignature signature = split_signature(kernel);
    if (!signature.parameters.empty()) parameter_ = signature.parameters[index];
    subject_ = fmt::format("parameter {} of {} is {}", index + 1, launch.kernel,
                           parameter_.empty() ? "." + to_string(declared_) : "'" + parameter_ + "'");
  }

  [[nodiscard]] Value value(std::span<const std::uint64_t> locations) const {
    if (declared_.bytes != bytes_) {
      fail("a struct, which a launch cannot pass", "launch a kernel that takes its members, and builds it from them");
    }
    return argument_.location < 0 ? number() : pointer(locations);
  }

 private:
  [[noreturn]] void fail(const std::string& problem, const std::string& hint) const {
    fail_at(test_, argument_.position, subject_ + ", " + problem, hint);
  }

  [[nodiscard]] bool takes_float() const {
    if (!parameter_.empty()) return parameter_ == "float" || parameter_ == "double";
    return declared_.kind == TypeKind::floating ||
           (declared_.kind == TypeKind::bits && bytes_ >= 4 && looks_like_float(argument_.number));
  }

  [[nodiscard]] Value pointer(std::span<const std::uint64_t> locations) const {
    const Location& location = test_.locations[argument_.location];
    if (bytes_ != 8 || takes_float()) fail("but '" + location.name + "' is passed as a pointer", "pass a number");
    const bool whole_numbers =
        location.type.kind == TypeKind::signed_int || location.type.kind == TypeKind::unsigned_int;
    const auto is_small = [](Value value) { return value > 0 && value < 1 << 23; };
    if ((parameter_ == "float*" || parameter_ == "double*") && whole_numbers &&
        std::any_of(location.initial.begin(), location.initial.end(), is_small)) {
      fail("but '" + location.name + "' holds whole numbers",
           "declare it as f32 or f64; or as b32 or b64, for raw bits");
    }
    return locations[argument_.location] + static_cast<std::uint64_t>(argument_.element) * location.type.bytes;
  }

  [[nodiscard]] Value number() const {
    const Type type{takes_float() ? TypeKind::floating : TypeKind::bits, bytes_};
    // To a float, 0x10 is sixteen here, as in C++, and not a bit pattern.
    const bool converts = takes_float() && lower_case(argument_.number).find("0x") != std::string::npos;
    Value value = 0;
    try {
      std::string text = argument_.number;
      const auto read = [&](Type as) { return syntax::read_constant(syntax::Source{"", text}, {text}, as); };
      if (converts) text = format_value(read(Type{TypeKind::signed_int, 8}), {TypeKind::signed_int, 8});
      value = read(type);
    } catch (const InputError&) {
      fail("which cannot hold " + argument_.number, "pass a number of that type");
    }
    if (is_pointer(parameter_) && value != 0) fail("but a number is passed", "pass a location, or nullptr");
    return parameter_ == "bool" && value != 0 ? 1 : value;
  }

  const Test& test_;
  const LaunchArgument& argument_;
  int bytes_;
  Type declared_;
  std::string parameter_;  // its C++ type, if that is known
  std::string subject_;
};

std::string size_text(const Dim3& size) { return fmt::format("({})", join(size, ", ")); }

}  // namespace

CppSignature split_signature(const KernelSignature& kernel) {
  std::string text = kernel.demangled;
  if (text.starts_with("void ")) text.erase(0, 5);
  erase_all(text, "(anonymous namespace)::");
  CppSignature signature;
  int depth = 0;
  for (const char letter : text) {
    const bool in_list = !signature.parameters.empty();
    depth -= letter == '>' || letter == ')' ? 1 : 0;
    if ((letter == '(' && depth == 0) || (letter == ',' && depth == 1 && in_list)) {
      signature.parameters.emplace_back();
    } else if (!in_list) {
      signature.name += letter;
    } else if (depth > 0 && (letter != ' ' || !signature.parameters.back().empty())) {
      signature.parameters.back() += letter;
    }
    depth += letter == '<' || letter == '(' ? 1 : 0;
  }
  if (signature.parameters.size() != kernel.parameters.size()) signature.parameters.clear();
  for (std::string& parameter : signature.parameters) {
    for (const std::string_view qualifier : {" const", " volatile", " restrict"}) erase_all(parameter, qualifier);
  }
  return signature;
}

void fail_at(const Test& test, const Position& position, const std::string& message, const std::string& hint) {
  throw InputError{fmt::format("{}:{}:{}: error: {}", test.file.empty() ? test.name : test.file, position.line,
                               position.column, message),
                   hint};
}

std::string cpp_type(Type type) {
  if (type.kind == TypeKind::floating) return type.bytes == 4 ? "float" : "double";
  constexpr auto names = std::to_array({"char", "short", "int", "long long", "__int128"});
  const std::string name = names.at(std::countr_zero(static_cast<unsigned>(type.bytes)));
  return type.kind != TypeKind::signed_int ? "unsigned " + name : type.bytes == 1 ? "signed char" : name;
}

std::string cpp_type(const Test& test, const LaunchArgument& argument) {
  if (argument.location >= 0) return cpp_type(test.locations[argument.location].type) + "*";
  const std::string lower = lower_case(argument.number);
  if (looks_like_float(lower)) return lower.ends_with('f') || lower.starts_with("0f") ? "float" : "double";
  const bool is_unsigned = lower.find('u') != std::string::npos;
  const bool is_long = lower.find('l') != std::string::npos;
  return cpp_type({is_unsigned ? TypeKind::unsigned_int : TypeKind::signed_int, is_long ? 8 : 4});
}

const KernelSignature& choose_kernel(const Test& test, const KernelLaunch& launch,
                                     std::span<const KernelSignature> kernels) {
  std::vector<const KernelSignature*> best;
  std::vector<std::string> names;
  names.reserve(kernels.size());
  int best_score = 0;
  for (const KernelSignature& kernel : kernels) {
    names.push_back(split_signature(kernel).name);
    const int score = fitness(test, launch, kernel);
    if (score > best_score) best.clear();
    if (score >= best_score) best.push_back(&kernel);
    best_score = std::max(best_score, score);
  }
  if (best.empty()) {
    const std::string near = suggest(without_template_arguments(launch.kernel), names);
    names.resize(std::min<std::size_t>(names.size(), 8));
    fail_at(test, launch.position, "there is no kernel '" + launch.kernel + "'",
            !near.empty()   ? near
            : names.empty() ? "the source defines none"
                            : "the source has " + join(names, ", "));
  }
  if (best.size() > 1 && best_score > 0) {
    fail_at(test, launch.position,
            fmt::format("this could launch '{}' or '{}'", best[0]->demangled, best[1]->demangled),
            "give the locations the types that the kernel takes");
  }
  return *best.front();
}

std::vector<std::uint8_t> pack_arguments(const Test& test, const KernelLaunch& launch, const KernelSignature& kernel,
                                         std::span<const std::uint64_t> locations) {
  if (launch.arguments.size() != kernel.parameters.size()) {
    fail_at(test, launch.position,
            fmt::format("{} takes {} argument{}, and the launch gives {}", launch.kernel, kernel.parameters.size(),
                        kernel.parameters.size() == 1 ? "" : "s", launch.arguments.size()),
            kernel.demangled != kernel.name ? "it is declared as " + kernel.demangled
                                            : "pass 0 for a parameter that a compiler added, as Triton does");
  }
  std::vector<std::uint8_t> space;
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const Variable& parameter = kernel.parameters[index];
    const Value value = ArgumentPacker{test, launch, kernel, index}.value(locations);
    space.resize(parameter.address);
    for (int byte = 0; byte < parameter.bytes; ++byte) space.push_back(byte_of(value, byte));
  }
  return space;
}

std::optional<Dim3> checked_cluster(const Test& test, const KernelLaunch& launch, const KernelSignature& kernel) {
  const auto fail = [&](const std::string& needs) {
    fail_at(test, launch.position, launch.kernel + " was compiled for " + needs, "CUDA would refuse this launch too");
  };
  if (kernel.required_threads && *kernel.required_threads != launch.threads) {
    fail("blocks of " + size_text(*kernel.required_threads) + " threads");
  }
  if (kernel.most_threads && volume(*kernel.most_threads) < volume(launch.threads)) {
    fail(fmt::format("at most {} threads in a block", volume(*kernel.most_threads)));
  }
  if (!kernel.required_cluster) return launch.cluster;
  const Dim3& cluster = *kernel.required_cluster;
  for (std::size_t axis = 0; axis < cluster.size(); ++axis) {
    if (cluster[axis] < 1 || launch.blocks[axis] % cluster[axis] != 0 || launch.cluster.value_or(cluster) != cluster) {
      fail("whole clusters of " + size_text(cluster) + " blocks");
    }
  }
  return cluster;
}

}  // namespace dogcat
