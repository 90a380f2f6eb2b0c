#include "litmus/generator/conformance.hpp"

#include "litmus/generator/variant.hpp"
#include "litmus/support/embedded.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {

std::span<const EmbeddedFile> conformance_files();

const std::vector<Test>& generator::conformance_suite() {
  static const std::vector<Test> suite = [] {
    std::vector<Test> tests;
    for (const std::string_view name : split(conformance_files().front().text, '\n')) {
      if (name.empty()) continue;
      Test& test = tests.emplace_back(make_test(variant_named(name).value()));
      test.name = "conformance/" + test.name;
    }
    return tests;
  }();
  return suite;
}

}  // namespace dogcat
