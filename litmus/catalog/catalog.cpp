#include "litmus/catalog/catalog.hpp"

#include "litmus/generator/conformance.hpp"

namespace dogcat {

const std::vector<Family>& catalog() {
  static const std::vector<Family> families = [] {
    std::vector<Family> all;
    for (const EmbeddedFile& file : catalog_files()) {
      all.emplace_back(file.text, "litmus/catalog/" + std::string{file.path},
                       std::string{file.path.substr(0, file.path.find('/'))});
    }
    return all;
  }();
  return families;
}

const std::vector<GeneratedSuite>& generated_suites() {
  static const std::vector<GeneratedSuite> suites{{"conformance", generator::conformance_suite}};
  return suites;
}

}  // namespace dogcat
