// gen_command.cpp: `dogcat gen` writes the tests of a space of critical cycles.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "analysis/grading/judge.hpp"
#include "harness/cli/command.hpp"
#include "litmus/generator/generator.hpp"
#include "litmus/mutate/ladder.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/quantity.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

// In the order of generator::Filter.
std::vector<std::string> filter_names() { return {"all", "allowed", "forbidden", "minimal"}; }

// An option may be repeated, or hold a list.
std::vector<std::string> listed(const Arguments& arguments, const std::string& option) {
  std::vector<std::string> items;
  for (const std::string& list : arguments.all(option)) {
    for (const std::string_view item : split(list, ',')) items.emplace_back(trim(item));
  }
  return items;
}

Scope scope_named(const std::string& name) {
  for (const Scope scope : every_scope) {
    if (name == to_string(scope)) return scope;
  }
  throw InputError{fmt::format("--scopes: there is no scope '{}'", name), "the scopes are cta, cluster, gpu and sys"};
}

generator::Form form_named(const std::string& name) {
  const auto* const found = std::find(generator::form_names.begin(), generator::form_names.end(), name);
  if (found != generator::form_names.end()) return static_cast<generator::Form>(found - generator::form_names.begin());
  throw InputError{fmt::format("--forms: there is no form '{}'", name),
                   fmt::format("the forms are {}", join(generator::form_names, ", "))};
}

generator::Request request_from(const Arguments& arguments) {
  generator::Request request{.shapes = listed(arguments, "--shapes")};
  // Named shapes say how many threads they have.
  request.threads = std::stoi(arguments.one("--threads").value_or(request.shapes.empty() ? "2" : "4"));
  if (arguments.has("--scopes")) request.scopes.clear();
  for (const std::string& name : listed(arguments, "--scopes")) request.scopes.push_back(scope_named(name));
  if (arguments.has("--forms")) request.forms.clear();
  for (const std::string& name : listed(arguments, "--forms")) request.forms.push_back(form_named(name));
  const std::vector<std::string> filters = filter_names();
  const auto filter = std::find(filters.begin(), filters.end(), arguments.one("--filter").value_or("all"));
  request.filter = static_cast<generator::Filter>(filter - filters.begin());
  if (const auto limit = arguments.one("--limit")) request.limit = parse_count(*limit);
  if (const auto seed = arguments.one("--seed")) request.seed = parse_count(*seed);
  return request;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError{fmt::format("cannot make the folder '{}': {}", folder.string(), error.message())};
}

// No journal and no flush to the disk: there are tens of thousands of these, and the command gives them again.
void write_test(const fs::path& folder, const Test& test) {
  const fs::path path = folder / (test.name + ".litmus");
  std::ofstream file{path, std::ios::binary};
  file << print_test(test);
  file.close();
  if (file) return;
  throw RunError{fmt::format("cannot write '{}': {}", path.string(), std::strerror(errno))};
}

void write_tests(const fs::path& folder, const std::vector<generator::Variant>& variants) {
  make_folder(folder);
  for (const generator::Variant& variant : variants) write_test(folder, make_test(variant));
  fmt::print("wrote {} test{} to {}\n", variants.size(), variants.size() == 1 ? "" : "s", folder.string());
  std::error_code error;
  const auto is_test = [](const fs::directory_entry& entry) { return entry.path().extension() == ".litmus"; };
  const auto others = std::count_if(fs::directory_iterator{folder, error}, {}, is_test) - std::ssize(variants);
  if (others > 0) fmt::print(stderr, "note: the folder also holds {} from before\n", others);
}

ExitStatus gen(const Arguments& arguments) {
  if (arguments.has("--out") == arguments.has("--list")) {
    throw InputError{"give either --out or --list", "--out DIR writes the tests, and --list prints their names"};
  }
  const auto forbids = [](const Test& test) { return !Judge{test}.target_allowed().value_or(true); };
  const std::vector<generator::Variant> variants = generate(request_from(arguments), forbids);
  if (variants.empty()) {
    throw InputError{"no test of this space passes the filter",
                     "minimal tests use the narrowest scopes: add cta and gpu, or sys for a thread on the CPU"};
  }
  if (const auto folder = arguments.one("--out")) {
    write_tests(*folder, variants);
  } else {
    for (const generator::Variant& variant : variants) fmt::print("{}\n", name_of(variant));
  }
  return ExitStatus::ok;
}

}  // namespace

Command gen_command() {
  return {
      .name = "gen",
      .summary = "Generate tests: critical cycles over orderings, fences, scopes and placements",
      .options = {{.name = "--threads",
                   .value_name = "N",
                   .help = "Cycles of up to N threads (default 2)",
                   .choices = {"2", "3", "4"}},
                  {.name = "--out", .value_name = "DIR", .help = "Write one file for each test into this folder"},
                  {.name = "--list", .help = "Print the names instead"},
                  {.name = "--limit",
                   .value_name = "N",
                   .help = "A random sample of N tests, spread evenly over the shapes"},
                  {.name = "--seed", .value_name = "N", .help = "Which sample (default 1)"},
                  {.name = "--filter",
                   .value_name = "KIND",
                   .help = "By the model's verdict; minimal is forbidden, and allowed after any one weakening",
                   .choices = filter_names()},
                  {.name = "--shapes", .value_name = "LIST", .help = "Only these shapes: MP,SB,IRIW", .repeats = true},
                  {.name = "--scopes",
                   .value_name = "LIST",
                   .help = "Any of cta, cluster, gpu and sys (default cta,gpu)",
                   .repeats = true},
                  {.name = "--forms",
                   .value_name = "LIST",
                   .help = "Any of plain (the default), atom, red, bar, from_cpu and to_cpu",
                   .repeats = true}},
      .examples = {"dogcat gen --threads 3 --limit 500 --out sample",
                   "dogcat gen --threads 4 --filter minimal --out minimal",
                   "dogcat gen --shapes MP --scopes cta,cluster --filter forbidden --list"},
      .run = gen};
}

}  // namespace dogcat
