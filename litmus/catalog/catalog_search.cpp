#include "litmus/catalog/catalog_search.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "litmus/catalog/catalog.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat {
namespace {

std::string without_suite(const std::string& name) { return name.substr(name.find('/') + 1); }

bool matches(const std::string& pattern, const std::string& name) {
  if (!is_glob(pattern)) return pattern == name || pattern == without_suite(name);
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
         fnmatch(pattern.c_str(), without_suite(name).c_str(), 0) == 0;
}

// A name reaches the members outside the default sweep too, so that any test in a result can be run again.
std::vector<Member> named_members(const Family& family, const std::string& target) {
  const bool by_default = target == "core" || is_glob(target);
  const std::string stem = family.name().substr(0, family.name().find("${"));
  if (!by_default && !target.starts_with(stem) && !target.starts_with(without_suite(stem))) return {};
  std::vector<Member> members = by_default ? family.members() : family.all_members();
  std::erase_if(members, [&](const Member& member) {
    return target == "core" ? !family.in_core(member) : !matches(target, family.name_of(member));
  });
  return members;
}

void search_family(const Family& family, const std::string& target, const Settings& settings, CatalogMatch& match) {
  std::vector<Member> members;
  bool named = target == family.suite() || matches(target, family.name());
  if (named) {
    members = family.members(settings);
  } else {
    std::set<Member> seen;
    const auto add = [&](const Member& member) {
      if (seen.insert(member).second) members.push_back(member);
    };
    for (const Member& member : named_members(family, target)) {
      named = true;
      for (const Member& variation : family.variations(member, settings)) add(variation);
    }
    for (const Member& member :
         is_glob(target) && !settings.empty() ? family.members(settings) : std::vector<Member>{}) {
      if (matches(target, family.name_of(member))) add(member);
    }
  }
  if (named || !members.empty()) match.families.push_back(&family);
  for (Test& test : family.instantiate(members)) match.tests.push_back(std::move(test));
}

// Generating takes time, so only a target that begins with the suite's name reaches it.
void search_generated(const GeneratedSuite& suite, const std::string& target, const Settings& settings,
                      CatalogMatch& match) {
  if (target.substr(0, target.find_first_of("/*")) != suite.name) return;
  const std::vector<Spelling> spellings = spellings_in(settings);
  for (const Test& test : suite.generate()) {
    if (target != suite.name && !matches(target, test.name)) continue;
    for (const Spelling spelling : spellings) respell(match.tests.emplace_back(test), spelling);
    if (spellings.empty()) match.tests.push_back(test);
  }
}

CatalogMatch search(const std::string& target, const Settings& settings) {
  CatalogMatch match;
  for (const Family& family : catalog()) search_family(family, target, settings, match);
  for (const GeneratedSuite& suite : generated_suites()) search_generated(suite, target, settings, match);
  return match;
}

void refuse_ambiguity(const std::string& target, const CatalogMatch& match) {
  if (is_glob(target) || target == "core") return;
  std::set<std::string> meanings;
  for (const Family* family : match.families) {
    meanings.insert(family->suite() == target ? target : family->suite() + "/" + target);
  }
  if (meanings.size() < 2) return;
  throw InputError{"'" + target + "' is in more than one suite",
                   "write " + join(std::vector<std::string>{meanings.begin(), meanings.end()}, " or ")};
}

}  // namespace

bool is_glob(std::string_view target) { return target.find_first_of("*?[") != std::string_view::npos; }

CatalogMatch search_catalog(const std::string& target, const Settings& settings) {
  CatalogMatch match = search(target, settings);
  // The name that `--set spelling=` gave a test.
  for (const std::string_view word : syntax::spellings.words) {
    if (match.found() || !target.ends_with("-" + std::string{word})) continue;
    Settings respelt = settings;
    respelt.emplace("spelling", std::vector{std::string{word}});
    match = search(target.substr(0, target.size() - word.size() - 1), respelt);
  }
  refuse_ambiguity(target, match);
  return match;
}

std::string nearest_in_catalog(const std::string& target) {
  std::vector<std::string> names = suite_names();
  for (const Family& family : catalog()) names.push_back(family.name());
  for (const Family& family : catalog()) {
    for (const Member& member : family.members()) names.push_back(family.name_of(member));
  }
  for (const GeneratedSuite& suite : generated_suites()) {
    if (!target.starts_with(std::string{suite.name} + "/")) continue;
    for (const Test& test : suite.generate()) names.push_back(test.name);
  }
  std::string stem = target;
  std::erase(stem, '*');
  if (std::any_of(names.begin(), names.end(), [&](const std::string& name) { return matches(stem + "-*", name); })) {
    return "did you mean the glob '" + stem + "-*'?";
  }
  std::string near = suggest(stem, names);
  if (near.empty()) {
    std::transform(names.begin(), names.end(), names.begin(), without_suite);
    near = suggest(without_suite(stem), names);
  }
  return near.empty() ? "'dogcat list' names the tests; the suites are " + join(suite_names(), ", ") : near;
}

}  // namespace dogcat
