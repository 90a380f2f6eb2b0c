#include "harness/cli/output_guard.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "harness/cli/common_options.hpp"
#include "harness/cli/result_formats.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/family.hpp"
#include "results/json.hpp"
#include "results/output_file.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

enum class Content : std::uint8_t { nothing, test, results, verdict, other_output, unknown };

const ResultFormat* format_of(const std::string& option) {
  const auto found = std::ranges::find(result_formats(), option, &ResultFormat::option);
  return found == result_formats().end() ? nullptr : &*found;
}

bool is_output(const Option& option) {
  return option.value_name.starts_with("FILE") && (format_of(option.name) != nullptr || option.name == "--dot" ||
                                                   option.name == "--sarif" || option.name == "--out");
}

bool has_test_extension(const std::string& path) { return lower_case(path).ends_with(".litmus"); }

bool reads_as_test(std::string_view bytes, const std::string& path) {
  try {
    static_cast<void>(Family{bytes, path});
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Content content_of(const std::string& path) {
  if (has_test_extension(path)) return Content::test;
  std::string head(limits::file_bytes, '\0');
  std::ifstream file{path, std::ios::binary};
  head.resize(static_cast<std::size_t>(file.read(head.data(), std::ssize(head)).gcount()));
  if (head.empty()) return Content::nothing;
  if (reads_as_test(head, path)) return Content::test;
  std::erase(head, '\0');  // all that UTF-16 adds to these words
  const auto has = [&](std::string_view words) { return head.find(words) != std::string::npos; };
  if (has("\"dogcat.results")) return Content::results;
  constexpr std::array verdict_marks{"\"dogcat.check", "<title>dogcat ", "<testsuites name=\"dogcat",
                                     "test,hash,device,", "/sarif-2.1.0.json"};
  const bool summary = head.starts_with("## ") && head.find(" dogcat ") < head.find('\n');
  if (summary || head.starts_with("digraph \"") || std::ranges::any_of(verdict_marks, has)) return Content::verdict;
  return has("\"dogcat.profile") || has("exported by dogcat") ? Content::other_output : Content::unknown;
}

// Changes whenever the file is replaced or written.
std::string version_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {}.{}", status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool same_destination(const std::string& left, const std::string& right) {
  if (is_stream(left) || is_stream(right)) return is_standard_output(left) && is_standard_output(right);
  return fs::weakly_canonical(fs::absolute(left)) == fs::weakly_canonical(fs::absolute(right));
}

// The command line that wrote a result file, if it was a merge's.
std::vector<std::string> merge_that_wrote(const std::string& path) {
  try {
    std::vector<std::string> words = load_results(path).command;
    return words.size() > 1 && words[1] == "merge" ? words : std::vector<std::string>{};
  } catch (const InputError&) {
    return {};
  }
}

// An output that is, or will be, a regular file.
class Destination {
 public:
  Destination(const Command& command, const Arguments& arguments, const std::string& option)
      : command_{command},
        arguments_{arguments},
        option_{option},
        path_{*arguments.one(option)},
        content_{content_of(path_)},
        is_input_{names_an_input()} {}

  void check() const {
    if (content_ == Content::test) refuse("the test");
    if (is_input_ && !(content_ == Content::results && holds_results())) refuse("its own input");
    if (content_ == Content::results && !is_input_ && !may_replace_results()) refuse("the results in");
    if (content_ == Content::unknown && is_kernel_file(path_) && option_ != "--out") refuse("the source file");
    // `--html *.json`, of which the first was damaged.
    const std::optional<std::string> next = next_input();
    const fs::path extension = fs::path{path_}.extension();
    const bool named_for_output = extension.empty() || extension == "." + option_.substr(2);
    if (content_ == Content::unknown && next && !named_for_output && extension == fs::path{*next}.extension()) {
      refuse("the file");
    }
  }

  [[nodiscard]] std::optional<EarlierOutput> earlier_verdict() const {
    const bool still_needed = is_input_ || (holds_results() && arguments_.has("--resume"));
    if (still_needed || (content_ != Content::results && content_ != Content::verdict)) return std::nullopt;
    const bool can_say_incomplete = option_ != "--json" || holds_results();
    return EarlierOutput{path_, version_of(path_), can_say_incomplete ? option_ : ""};
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    throw InputError{fmt::format("{} would overwrite {} '{}'", option_, what, path_),
                     fmt::format("the word after {} names the file to write: give it one of its own", option_)};
  }

  [[nodiscard]] bool holds_results() const { return option_ == "--json" && command_.writes_results; }

  [[nodiscard]] bool names_an_input() const {
    std::error_code ignored;
    return std::ranges::any_of(command_.options, [&](const Option& option) {
      return !is_output(option) && (is_positional(option) || option.value_name.starts_with("FILE")) &&
             std::ranges::any_of(arguments_.all(option.name), [&](const std::string& value) {
               return fs::equivalent(value == "-" ? "/dev/stdin" : value, path_, ignored);
             });
    });
  }

  // The positional argument straight after the output's name. If that name was forgotten, it is the first of a list.
  [[nodiscard]] std::optional<std::string> next_input() const {
    const std::vector<std::string>& words = arguments_.command_line;
    const auto option = std::ranges::find(words, option_);
    if (words.end() - option <= 2 || (option[2].starts_with('-') && option[2] != "-")) return std::nullopt;
    return option[2];
  }

  [[nodiscard]] bool may_replace_results() const {
    if (option_ != "--json") return false;
    if (!arguments_.has("results")) return true;
    const std::optional<std::string> next = next_input();
    if (!holds_results() || !next) return holds_results();
    const std::vector<std::string> earlier = merge_that_wrote(path_);
    if (earlier.empty()) return false;
    // A merge's own earlier output, unless it heads a sorted list of other merges that it never read.
    const std::vector<std::string> inputs = arguments_.all("results");
    return std::ranges::find_first_of(earlier, inputs) != earlier.end() || *next < path_ || is_stream(*next) ||
           merge_that_wrote(*next).empty();
  }

  const Command& command_;
  const Arguments& arguments_;
  std::string option_;
  std::string path_;
  Content content_;
  bool is_input_;
};

// A reader of several files would not miss one that is gone, but does see one that is incomplete.
bool replace_by_incomplete(const EarlierOutput& output, const Arguments& arguments) {
  const ResultFormat* const format = format_of(output.format);
  if (format == nullptr) return false;
  try {
    const Results nothing_yet{.tool = this_tool(), .command = arguments.command_line, .runs = {new_run()}};
    write_file_atomically(output.path, format->render(nothing_yet, false));
    return true;
  } catch (const RunError&) {
    return false;
  }
}

}  // namespace

bool is_standard_output(const std::string& path) {
  if (path == "-") return true;
  struct stat named{};
  struct stat standard{};
  return path != "/dev/null" && is_stream(path) && ::stat(path.c_str(), &named) == 0 &&
         ::fstat(STDOUT_FILENO, &standard) == 0 && named.st_dev == standard.st_dev && named.st_ino == standard.st_ino;
}

std::vector<EarlierOutput> check_outputs(const Command& command, const Arguments& arguments) {
  std::vector<std::string> checked;
  std::vector<EarlierOutput> earlier;
  for (const Option& option : command.options) {
    if (!is_output(option) || !arguments.has(option.name)) continue;
    const std::string path = *arguments.one(option.name);
    require_writable(path);
    for (const std::string& other : checked) {
      if (!same_destination(path, *arguments.one(other))) continue;
      throw InputError{fmt::format("{} and {} name one file, so one would overwrite the other", other, option.name)};
    }
    checked.push_back(option.name);
    if (is_stream(path)) continue;
    const Destination destination{command, arguments, option.name};
    destination.check();
    if (auto verdict = destination.earlier_verdict()) earlier.push_back(std::move(*verdict));
  }
  return earlier;
}

void withdraw_earlier_outputs(const Arguments& arguments) {
  for (const EarlierOutput& output : arguments.earlier_outputs) {
    if (version_of(output.path) != output.version || replace_by_incomplete(output, arguments)) continue;
    std::error_code ignored;
    fs::remove(fs::canonical(output.path, ignored), ignored);
  }
}

}  // namespace dogcat
