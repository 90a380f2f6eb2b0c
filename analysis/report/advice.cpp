#include "analysis/report/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "litmus/support/text.hpp"

namespace dogcat::report {
namespace {

bool has_value(const TestResult& test, const std::string& param, std::string_view value) {
  const auto found = test.params.find(param);
  return found != test.params.end() && found->second == value;
}

// A mnemonic that has all of these parts, and its name in CUDA.
struct Term {
  std::string_view parts;
  const char* words;
};

constexpr std::array terms{Term{"atom.add", "atomicAdd"},
                           Term{"red.add", "atomicAdd"},
                           Term{"atom.cas", "atomicCAS"},
                           Term{"atom.exch", "atomicExch"},
                           Term{"atom.min", "atomicMin"},
                           Term{"atom.max", "atomicMax"},
                           Term{"atom.and", "atomicAnd"},
                           Term{"atom.or", "atomicOr"},
                           Term{"atom.xor", "atomicXor"},
                           Term{"fence.sc.cta", "__threadfence_block()"},
                           Term{"fence.sc.gpu", "__threadfence()"},
                           Term{"fence.sc.sys", "__threadfence_system()"},
                           Term{"bar.sync", "__syncthreads()"},
                           Term{"ld.nc", "__ldg"},
                           Term{"acquire", "cuda::atomic_ref"},
                           Term{"release", "cuda::atomic_ref"},
                           Term{"volatile", "volatile"},
                           Term{"shared", "__shared__"},
                           Term{"f32", "float"},
                           Term{"f64", "double"},
                           Term{"b64", "long long or double, 64 bits"},
                           Term{"u64", "long long or double, 64 bits"},
                           Term{"b32", "int or float, 32 bits"},
                           Term{"b128", "__int128, 128 bits"},
                           Term{"v2.u32", "int2 or float2, 64 bits"},
                           Term{"v2.u64", "longlong2 or double2, 128 bits"},
                           Term{"v4.u32", "int4 or float4, 128 bits"},
                           Term{"align1", "unaligned"},
                           Term{"align2", "unaligned"},
                           Term{"align4", "unaligned"},
                           Term{"align8", "unaligned"}};

// The words of the source outside its quotes and its header.
std::set<std::string_view> code_words(std::string_view source) {
  std::set<std::string_view> words;
  const std::vector<std::string_view> lines = split(source, '\n');
  for (const std::string_view line : std::span{lines}.subspan(1)) {
    if (line.find('"') != std::string_view::npos) continue;
    for (const std::string_view word : split(line, ' ')) words.insert(word);
  }
  return words;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view{"+,-./:=@_"}.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string{"'\\''"} : std::string{c};
  return quoted + "'";
}

std::vector<std::string> compiler_options(const std::vector<std::string>& command) {
  std::vector<std::string> options;
  for (std::size_t at = 1; at < command.size(); ++at) {
    const bool is_value = command[at - 1] == "-I" || command[at - 1] == "-D";
    if (is_value || command[at].starts_with("-I") || command[at].starts_with("-D")) options.push_back(command[at]);
  }
  return options;
}

}  // namespace

std::string cure_of(const Pattern& pattern) {
  const Flaws& flaws = pattern.flaws;
  const std::string fence = pattern.spans_system ? "`__threadfence_system()`" : "`__threadfence()`";
  std::vector<std::string> steps;
  switch (pattern.kind) {
    case PatternKind::whole_value:
    case PatternKind::read_of_atomic:
      return "access the value through a `cuda::atomic_ref` whose scope has both threads";
    case PatternKind::split_value: return "align the type to its size, and load and store it whole";
    case PatternKind::split_atomic: return "read and update the value at one size";
    case PatternKind::counter:
      if (flaws.plain) steps.emplace_back("make every update an `atomicAdd`");
      if (flaws.narrow_scope) steps.emplace_back("give the atomics a scope that has both threads");
      break;
    case PatternKind::flag:
      if (flaws.plain) steps.emplace_back("make the flag `volatile` or atomic");
      if (flaws.narrow_scope) steps.push_back("use the scope of " + fence + " throughout");
      if (flaws.no_release || flaws.no_acquire) steps.push_back("put " + fence + " on both sides");
      break;
    case PatternKind::zero_add:
    case PatternKind::other: break;
  }
  return steps.empty() ? "`dogcat check --explain` says what is missing" : join(steps, ", and ");
}

int likeness_as_cure(const Assessment& unsafe, const Assessment& other) {
  const Pattern& wrong = unsafe.pattern;
  const Pattern& right = other.pattern;
  const PatternKind cured = wrong.kind == PatternKind::split_value    ? PatternKind::whole_value
                            : wrong.kind == PatternKind::split_atomic ? PatternKind::read_of_atomic
                                                                      : wrong.kind;
  if (other.conclusion != Conclusion::guaranteed || right.kind != cured || cured == PatternKind::other) return 0;
  // Moving the reader closer to the writer is no cure.
  if ((right.in_one_block && !wrong.in_one_block) || (wrong.spans_system && !right.spans_system)) return 0;
  const auto shared = std::ranges::count_if(
      unsafe.test->params, [&](const auto& param) { return has_value(*other.test, param.first, param.second); });
  return 1 + 2 * static_cast<int>(shared) + (right.is_volatile || (right.bits > 0 && right.bits == wrong.bits) ? 1 : 0);
}

std::vector<std::string> cuda_words(std::string_view source) {
  std::set<const Term*> used;
  for (const std::string_view word : code_words(source)) {
    if (word.find('.') == std::string_view::npos && word != "shared") continue;
    const std::vector<std::string_view> parts = split(word, '.');
    const auto in_word = [&](std::string_view part) { return std::ranges::find(parts, part) != parts.end(); };
    for (const Term& term : terms) {
      if (in_word(term.parts.substr(0, term.parts.find('.'))) && std::ranges::all_of(split(term.parts, '.'), in_word)) {
        used.insert(&term);
      }
    }
  }
  std::vector<std::string> words;
  for (const Term* term : used) {
    if (std::ranges::find(words, term->words) == words.end()) words.emplace_back(term->words);
  }
  return words;
}

std::string command_text(std::span<const std::string> words) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : " ").append(shell_word(word));
  return text;
}

std::string command_for(const TestResult& test, const Results& results) {
  std::vector<std::string> words{"dogcat", "run", test.file.empty() ? test.name : test.file};
  if (words.back().starts_with('-')) words.back().insert(0, "./");
  if (!test.file.empty()) {
    for (const auto& [name, value] : test.params)
      words.insert(words.end(), {"--set", fmt::format("{}={}", name, value)});
  }
  if (results.devices.at(test.device).kind == "cpu") words.insert(words.end(), {"--device", "cpu"});
  // A merged file does not say which run a result is from, so these are given only if all its runs agree.
  std::set<std::vector<std::string>> builds;
  for (const RunInfo& run : results.runs)
    builds.insert(compiler_options(run.command.empty() ? results.command : run.command));
  if (builds.size() == 1) words.insert(words.end(), builds.begin()->begin(), builds.begin()->end());
  return command_text(words);
}

}  // namespace dogcat::report
