#include "litmus/syntax/parser.hpp"

#include "litmus/support/error.hpp"
#include "litmus/syntax/family.hpp"

namespace dogcat {

std::vector<Test> parse_tests(std::string_view bytes, const std::string& file, const Settings& settings) {
  const Family family{bytes, file};
  return family.instantiate(family.members(settings));
}

Test parse_test(std::string_view bytes, const std::string& file) {
  std::vector<Test> tests = parse_tests(bytes, file);
  if (tests.size() != 1) {
    throw InputError{(file.empty() ? "the text" : file) + " holds " + std::to_string(tests.size()) + " tests, not one",
                     "give each parameter a single value"};
  }
  return std::move(tests.front());
}

}  // namespace dogcat
