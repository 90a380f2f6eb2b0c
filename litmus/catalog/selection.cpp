#include "litmus/catalog/selection.hpp"

#include <glob.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>
#include <memory_resource>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "litmus/catalog/catalog.hpp"
#include "litmus/catalog/catalog_search.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

bool is_litmus_file(const fs::path& path) { return lower_case(path.extension().string()) == ".litmus"; }

bool holds(const fs::path& folder, const fs::path& other) {
  return std::mismatch(folder.begin(), folder.end(), other.begin(), other.end()).first == folder.end();
}

// Hidden entries are skipped: editors and macOS leave locks and metadata under names like a test's. Links to folders
// are followed last, so that a file goes by its own path, and never upwards, which would be a cycle.
std::vector<std::string> files_under(const std::string& folder) {
  std::vector<std::string> files;
  try {
    const fs::path root = fs::canonical(folder);
    std::set<fs::path> visited;
    for (std::set<std::pair<bool, fs::path>> waiting{{false, folder}}; !waiting.empty();) {
      const auto [linked, next] = waiting.extract(waiting.begin()).value();
      const fs::path real = fs::canonical(next);
      if (!visited.insert(real).second) continue;
      for (const fs::directory_entry& entry : fs::directory_iterator{next}) {
        if (entry.path().filename().string().starts_with('.')) continue;
        if (std::error_code dangling; entry.is_directory(dangling)) {
          const fs::path target = fs::canonical(entry);
          if (!holds(target, root) && !holds(target, real)) waiting.emplace(linked || entry.is_symlink(), entry.path());
        } else if (is_litmus_file(entry.path()) && (dangling || entry.is_regular_file() || !entry.exists())) {
          files.push_back(entry.path().string());
        }
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError{folder + ": cannot list all of it: " + error.code().message()};
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<std::string> paths_matching(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner{&found, globfree};
  if (glob(pattern.c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

// Extensions are left out of the comparison, or they would make any two short names look alike.
std::string nearest_file(const fs::path& path) {
  const auto stem_of = [](const fs::path& each) {
    return (is_litmus_file(each) ? each.stem() : each.filename()).string();
  };
  std::map<std::string, std::string> siblings;
  std::error_code error;
  for (fs::directory_iterator entry{path.has_parent_path() ? path.parent_path() : ".", error}, end;
       !error && entry != end; entry.increment(error)) {
    if (is_litmus_file(entry->path()) || entry->is_directory(error)) {
      siblings[stem_of(entry->path())] = entry->path().filename();
    }
  }
  std::vector<std::string> stems;
  stems.reserve(siblings.size());
  for (const auto& sibling : siblings) stems.push_back(sibling.first);
  std::vector<std::string> names = nearest(stem_of(path), stems);
  for (std::string& name : names) name = siblings.at(name);
  return did_you_mean(names);
}

class Selection {
 public:
  Selection(const Settings& settings, const FilePredicate& skips) : settings_{settings}, skips_{skips} {}

  void add(const std::string& target) {
    keep_error([&] {
      std::error_code error;
      const fs::file_status status = fs::status(target, error);
      const bool is_folder = fs::is_directory(status);
      if (fs::exists(status) && !is_folder && is_litmus_file(target)) return add_file(target);
      // A built-in name wins over a path, so that a stray `core` dump or folder cannot replace the suite.
      if (add_built_in(target)) return;
      if (fs::exists(status) && !is_folder) return add_file(target);
      if (!is_folder) return add_pattern(target);
      if (!add_folder(target)) throw InputError{target + ": the folder holds no .litmus file"};
    });
  }

  std::vector<Test> finish() {
    if (errors_.empty()) {
      for (const auto& setting : settings_) keep_error([&] { check_setting(setting.first, setting.second); });
    }
    if (errors_.empty() && !emptied_.empty()) {
      throw InputError{"no test of '" + emptied_.front() + "' is left",
                       "--set asks for values that it does not have, or that it excludes"};
    }
    throw_errors();
    make_names_unique();
    return std::move(tests_);
  }

 private:
  template <typename Work>
  void keep_error(const Work& work) {
    if (tests_.size() > limits::selected_tests) return;
    try {
      work();
    } catch (const InputError& error) {
      errors_.push_back(error);
    }
  }

  void note_parameters(const Family& family) {
    for (const syntax::Parameter& parameter : family.parameters()) {
      for (const syntax::Choice& choice : parameter.choices) known_[parameter.name].insert(choice.value);
    }
  }

  void add_test(Test test) {
    for (const auto& [name, value] : test.params) used_[name].insert(value);
    tests_.push_back(std::move(test));
    if (tests_.size() > limits::selected_tests) {
      throw InputError{"too many tests: the limit is " + std::to_string(limits::selected_tests),
                       "select fewer at once"};
    }
  }

  bool add_built_in(const std::string& target) {
    CatalogMatch match = search_catalog(target, settings_);
    if (!match.found()) return false;
    if (match.tests.empty()) emptied_.push_back(target);
    for (const Family* family : match.families) note_parameters(*family);
    for (Test& test : match.tests) {
      if (built_in_names_.insert(test.name).second) add_test(std::move(test));
    }
    return true;
  }

  void add_file(const std::string& path) {
    if (skips_ && skips_(path)) return;
    std::error_code error;
    const fs::path identity = fs::canonical(path, error);
    if (!files_.emplace(error ? path : identity.native()).second) return;
    const Family family{read_file(path, limits::file_bytes), path};
    note_parameters(family);
    std::vector<Test> tests = family.instantiate(family.members(settings_));
    if (tests.empty() && (settings_.empty() || family.members().empty())) {
      throw InputError{path + ": its @exclude directives leave no test", "exclude less"};
    }
    if (tests.empty() && !in_folder_) emptied_.push_back(path);
    for (Test& test : tests) add_test(std::move(test));
  }

  bool add_folder(const std::string& folder) {
    const std::vector<std::string> files = files_under(folder);
    in_folder_ = true;
    for (const std::string& file : files) keep_error([&] { add_file(file); });
    in_folder_ = false;
    return !files.empty();
  }

  void add_pattern(const std::string& target) {
    bool found = false;
    for (const std::string& path : is_glob(target) ? paths_matching(target) : std::vector<std::string>{}) {
      std::error_code error;
      if (fs::is_directory(path, error)) {
        found = add_folder(path) || found;
      } else if (is_litmus_file(path)) {
        found = true;
        keep_error([&] { add_file(path); });
      }
    }
    if (found) return;
    // Looking for near names lists a folder, which for thousands of targets would take quadratic time.
    constexpr std::size_t most_hints = 20;
    if (errors_.size() >= most_hints) throw InputError{"nothing matches '" + target + "'"};
    const std::string near = nearest_file(target);
    if (is_litmus_file(target)) throw InputError{target + ": no such file", near};
    const std::string built_in = nearest_in_catalog(target);
    const bool means_file = !near.empty() && (fs::path{target}.has_parent_path() || !built_in.ends_with('?'));
    throw InputError{"no test, suite, file or folder matches '" + target + "'", means_file ? near : built_in};
  }

  void check_setting(const std::string& name, const std::vector<std::string>& values) {
    if (name == "spelling") return;
    if (!known_.contains(name)) {
      std::vector<std::string> names{"spelling"};
      for (const auto& [known, unused] : known_) names.push_back(known);
      const std::string near = suggest(name, names);
      throw InputError{"--set " + name + ": no selected test has this parameter",
                       near.empty() ? "they have: " + join(names, ", ") : near};
    }
    for (const std::string& value : values) {
      if (used_[name].contains(value)) continue;
      std::vector<std::string> choices{known_[name].begin(), known_[name].end()};
      std::sort(choices.begin(), choices.end(), [](const std::string& left, const std::string& right) {
        return strverscmp(left.c_str(), right.c_str()) < 0;
      });
      throw InputError{std::string{"--set "}.append(name).append("=").append(value) + " matches no selected test",
                       known_[name].contains(value) ? "the tests exclude it together with their other values"
                                                    : "the values of " + name + " are " + join(choices, ", ")};
    }
  }

  void throw_errors() const {
    if (errors_.empty()) return;
    if (errors_.size() == 1) throw InputError{errors_.front()};
    std::string message = std::to_string(errors_.size()) + " problems in the input";
    for (const InputError& error : errors_) {
      message.append("\n").append(error.what());
      if (!error.hint().empty()) message += "\n  hint: " + error.hint();
    }
    throw InputError{message};
  }

  // Files may share a header. All that do carry their path, so that no name depends on the order of the targets.
  void make_names_unique() {
    std::pmr::unordered_map<std::pmr::string, int> uses{&arena_};
    for (const Test& test : tests_) ++uses[test.name.c_str()];
    for (Test& test : tests_) {
      if (test.file.empty() || uses[test.name.c_str()] == 1) continue;
      std::string path = fs::path{test.file}.lexically_normal().string();
      std::replace_if(
          path.begin(), path.end(),
          [](char byte) { return (byte >= 0 && byte <= ' ') || byte == '"' || byte == '{' || byte == '*'; }, '_');
      test.name += "@" + path;
    }
    std::pmr::unordered_set<std::pmr::string> taken{&arena_};
    for (Test& test : tests_) {
      const std::string name = test.name;
      for (int copy = 2; !taken.emplace(test.name).second; ++copy) test.name = name + "#" + std::to_string(copy);
    }
  }

  const Settings& settings_;
  const FilePredicate& skips_;
  std::vector<Test> tests_;
  std::vector<InputError> errors_;
  std::vector<std::string> emptied_;  // targets of which `--set` left nothing
  bool in_folder_ = false;
  // Freed one by one, these would leave a hole beside each test, and slow every later allocation of the process.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_set<std::pmr::string> files_{&arena_};
  std::unordered_set<std::string> built_in_names_;
  std::map<std::string, std::set<std::string>> known_;  // each parameter's values, in the families that were named
  std::map<std::string, std::set<std::string>> used_;   // and in the tests that were selected
};

}  // namespace

std::vector<Test> select_tests(std::span<const std::string> targets, const Settings& settings,
                               const FilePredicate& skips) {
  static_cast<void>(spellings_in(settings));  // reports an unknown spelling once, and not for each file
  Selection selection{settings, skips};
  for (const std::string& target : targets) selection.add(target);
  return selection.finish();
}

Settings parse_settings(std::span<const std::string> arguments) {
  Settings settings;
  for (const std::string& argument : arguments) {
    const auto refusal = [&] {
      return InputError{"cannot read --set '" + argument + "'",
                        "write one parameter and its values for each --set: --set width=64,128 --set scope=gpu"};
    };
    const std::size_t equals = argument.find('=');
    const std::string name{trim(std::string_view{argument}.substr(0, equals))};
    if (equals == std::string::npos || name.empty()) throw refusal();
    std::vector<std::string>& values = settings[name];
    for (const std::string_view value : split(std::string_view{argument}.substr(equals + 1), ',')) {
      if (!syntax::is_parameter_value(trim(value))) throw refusal();
      if (std::count(values.begin(), values.end(), trim(value)) == 0) values.emplace_back(trim(value));
    }
  }
  return settings;
}

std::vector<std::string> suite_names() {
  std::vector<std::string> names{"core"};
  for (const Family& family : catalog()) {
    if (family.suite() != names.back()) names.push_back(family.suite());
  }
  for (const GeneratedSuite& suite : generated_suites()) names.emplace_back(suite.name);
  return names;
}

}  // namespace dogcat
