// translation_unit.hpp: the CUDA source in which a test's bodies or launched kernels are compiled.
#pragma once

#include <filesystem>
#include <string>

#include "litmus/ir/test.hpp"

namespace dogcat {

// What stands in this folder, which does not exist, is dogcat's own code.
inline constexpr std::string_view own_code_folder = "/dogcat-generated";

// Directives by which what follows counts as a line of the test, or as dogcat's own.
[[nodiscard]] std::string line_of_test(const Test& test, const Position& position);
[[nodiscard]] std::string line_of_own(const std::string& file);

// Where the test's sources and headers are sought; empty for a built-in test.
[[nodiscard]] std::filesystem::path folder_of(const Test& test);

// The sources and the prelude, in the order written. Throws InputError for a source that is not there.
[[nodiscard]] std::string included_code(const Test& test);

// Each body as a kernel, with the parameters that litmus/workload/body_grid.hpp describes.
[[nodiscard]] std::string body_kernels(const Test& test);
[[nodiscard]] std::string body_kernel_name(int body);

// A variable for each launch, which holds its kernel's address. So the compiler resolves the name, and the PTX tells
// the result. A call from host code also resolves overloads and deduces template arguments, but tells nothing.
enum class KernelReference : std::uint8_t { address, call, none };
[[nodiscard]] std::string kernel_references(const Test& test, const std::vector<KernelReference>& ways);
[[nodiscard]] std::string kernel_reference_name(std::size_t launch);

}  // namespace dogcat
