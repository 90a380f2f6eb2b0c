// catalog.hpp: the tests that are built into the program.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "litmus/support/embedded.hpp"
#include "litmus/syntax/family.hpp"

namespace dogcat {

// The files under litmus/catalog/, embedded by the build.
[[nodiscard]] std::span<const EmbeddedFile> catalog_files();

// One family for each of those files, in the order of their paths. A file's folder is its suite.
[[nodiscard]] const std::vector<Family>& catalog();

// A suite that is computed rather than written. Its tests' names begin with "<name>/".
struct GeneratedSuite {
  std::string_view name;
  const std::vector<Test>& (*generate)();
};

[[nodiscard]] const std::vector<GeneratedSuite>& generated_suites();

}  // namespace dogcat
