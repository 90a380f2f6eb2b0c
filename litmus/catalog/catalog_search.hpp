// catalog_search.hpp: from a suite, a family, a member's name or a glob to built-in tests.
#pragma once

#include <string>
#include <vector>

#include "litmus/syntax/family.hpp"

namespace dogcat {

struct CatalogMatch {
  std::vector<const Family*> families;  // those that the target names, even if `settings` leaves none of their members
  std::vector<Test> tests;
  [[nodiscard]] bool found() const { return !families.empty() || !tests.empty(); }
};

// A name may leave out its suite. Throws InputError if several suites then have it.
[[nodiscard]] CatalogMatch search_catalog(const std::string& target, const Settings& settings);

// For a target that names nothing: the nearest names, or where to find them.
[[nodiscard]] std::string nearest_in_catalog(const std::string& target);

[[nodiscard]] bool is_glob(std::string_view target);

}  // namespace dogcat
