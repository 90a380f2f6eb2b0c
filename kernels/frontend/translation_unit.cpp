#include "kernels/frontend/translation_unit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/ptx_compiler.hpp"
#include "kernels/toolchain/user_files.hpp"
#include "litmus/support/text.hpp"
#include "litmus/workload/body_grid.hpp"
#include "litmus/workload/signatures.hpp"

namespace dogcat {
namespace {

std::string include_sources(const Test& test, bool after_prelude) {
  std::string text;
  for (const SourceFile& source : test.sources) {
    if (source.after_prelude != after_prelude) continue;
    const std::filesystem::path path = folder_of(test) / source.path;
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) {
      fail_at(test, source.position, "there is no file '" + path.lexically_normal().string() + "'",
              "a source is named relative to the test's own folder");
    }
    const bool is_where_it_seems = std::filesystem::equivalent(path, whole_path(path), ignored);
    text += fmt::format("{}#include \"{}\"\n", line_of_test(test, source.position),
                        (is_where_it_seems ? whole_path(path) : std::filesystem::canonical(path, ignored)).string());
  }
  return text;
}

std::string initial_value(const Register& reg) {
  const auto low = static_cast<std::uint64_t>(reg.initial);
  if (reg.type.kind == TypeKind::floating) {
    return fmt::format("{}({:#x}ULL)", reg.type.bytes == 4 ? "__uint_as_float" : "__longlong_as_double", low);
  }
  if (reg.type.bytes < 16) return fmt::format("({}){:#x}ULL", cpp_type(reg.type), low);
  return fmt::format("(unsigned __int128){:#x}ULL << 64 | {:#x}ULL", static_cast<std::uint64_t>(reg.initial >> 64),
                     low);
}

std::string body_function(const Test& test, int index) {
  const Thread& body = test.threads[index];
  std::string parameters;
  for (const Location& location : test.locations) {
    parameters += fmt::format("{}{} {}, ", cpp_type(location.type), location.count > 1 ? '*' : '&', location.name);
  }
  for (const Register& reg : body.registers) parameters += fmt::format("{}& {}, ", cpp_type(reg.type), reg.name);
  return fmt::format("{}__device__ __forceinline__ void body_P{}({}unsigned copy, unsigned lane_mask) {{{}\n}}\n",
                     line_of_test(test, body.body->position), index, parameters, body.body->text);
}

std::string body_kernel(const Test& test, int index, const BodyPlace& place) {
  const Thread& body = test.threads[index];
  std::vector<std::string> parameters;
  std::string arguments;
  for (std::size_t number = 0; number < test.locations.size(); ++number) {
    const Location& location = test.locations[number];
    const std::string pointer = cpp_type(location.type) + "*";
    const bool shared = location.space == Space::shared;
    parameters.push_back(fmt::format("{} dogcat_l{}", shared ? "unsigned long long" : pointer, number));
    arguments +=
        fmt::format("{}({}){}(dogcat_l{}), ", location.count > 1 ? "" : "*", pointer,
                    !shared                                                        ? ""
                    : shared_reach(test, body, location) == SharedReach::own_block ? "dogcat::body::in_own_block"
                                                                                   : "dogcat::body::in_any_space",
                    number);
  }
  std::string before;
  std::string after;
  for (std::size_t number = 0; number < body.registers.size(); ++number) {
    const Register& reg = body.registers[number];
    before += fmt::format("  {} dogcat_r{} = {};\n", cpp_type(reg.type), number, initial_value(reg));
    arguments += fmt::format("dogcat_r{}, ", number);
    after += fmt::format("  dogcat::body::keep(dogcat_r{});\n", number);
  }
  const int last_copy = body.blocks * body.lanes - 1;
  for (const int number : observed_registers(test, index)) {
    parameters.push_back(fmt::format("{}* dogcat_final{}", cpp_type(body.registers[number].type), number));
    after += fmt::format("  if (dogcat_copy == {0}) *dogcat_final{1} = dogcat_r{1};\n", last_copy, number);
  }
  std::string copy = "0";
  if (body.blocks > 1)
    copy += fmt::format(" + (blockIdx.x - {}) / {} * {}", place.first_block, place.block_stride, body.lanes);
  if (body.lanes > 1) copy += fmt::format(" + threadIdx.x - {}", place.first_thread);
  const std::uint64_t lane_mask = ((std::uint64_t{1} << body.lanes) - 1) << place.first_thread % 32;
  return fmt::format(
      "{}extern \"C\" __global__ void {}({}) {{\n  const unsigned dogcat_copy = {};\n{}  body_P{}({}dogcat_copy, "
      "{:#x}U);\n{}}}\n",
      line_of_own("bodies.cu"), body_kernel_name(index), join(parameters, ", "), copy, before, index, arguments,
      lane_mask, after);
}

}  // namespace

std::string line_of_test(const Test& test, const Position& position) {
  return line_directive(position.line, whole_path(test.file.empty() ? test.name : test.file));
}

std::string line_of_own(const std::string& file) {
  return line_directive(1, std::string{own_code_folder} + "/" + file);
}

std::filesystem::path folder_of(const Test& test) {
  if (test.file.empty()) return {};
  const std::filesystem::path folder = std::filesystem::path{test.file}.parent_path();
  return folder.empty() ? "." : folder;
}

std::string included_code(const Test& test) {
  const std::string prelude =
      test.prelude ? line_of_test(test, test.prelude->position) + test.prelude->text + "\n" : "";
  return include_sources(test, false) + prelude + include_sources(test, true);
}

std::string body_kernel_name(int body) { return fmt::format("dogcat_P{}", body); }

std::string body_kernels(const Test& test) {
  const BodyGrid grid = place_bodies(test);
  const auto support = std::find_if(device_files().begin(), device_files().end(),
                                    [](const EmbeddedFile& file) { return file.path == "body_kernel.cuh"; });
  std::string text = line_of_own("body_kernel.cuh") + std::string{support->text} + included_code(test);
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    text.append(body_function(test, index)).append(body_kernel(test, index, grid.bodies[index]));
  }
  return text;
}

std::string kernel_reference_name(std::size_t launch) { return fmt::format("dogcat_launch_{}", launch); }

std::string kernel_references(const Test& test, const std::vector<KernelReference>& ways) {
  std::string text;
  for (std::size_t index = 0; index < test.launches.size(); ++index) {
    const KernelLaunch& launch = test.launches[index];
    text += line_of_test(test, launch.position);
    if (ways[index] == KernelReference::none) continue;
    if (ways[index] == KernelReference::address) {
      // NVRTC takes a cast for dynamic initialisation.
      text += fmt::format(
          "#ifdef __CUDACC_RTC__\n{0}__device__ auto {1} = &{2};\n#else\n"
          "{0}__device__ const void* {1} = (const void*)&{2};\n#endif\n",
          line_of_test(test, launch.position), kernel_reference_name(index), launch.kernel);
      continue;
    }
    std::vector<std::string> arguments;
    arguments.reserve(launch.arguments.size());
    for (const LaunchArgument& argument : launch.arguments) {
      arguments.push_back(argument.number == "0" ? "0" : "(" + cpp_type(test, argument) + ")0");
    }
    text += fmt::format("void {}() {{ {}<<<1, 1>>>({}); }}\n", kernel_reference_name(index), launch.kernel,
                        join(arguments, ", "));
  }
  return text;
}

}  // namespace dogcat
