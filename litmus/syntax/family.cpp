#include "litmus/syntax/family.hpp"

#include <algorithm>

#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat {
namespace {

using syntax::Choice;
using syntax::none;
using syntax::Parameter;
using syntax::Source;

bool selects(const std::vector<syntax::Selector>& selectors, const Member& member) {
  return std::any_of(selectors.begin(), selectors.end(), [&](const syntax::Selector& selector) {
    return std::all_of(selector.begin(), selector.end(), [&](const syntax::Constraint& constraint) {
      const std::string& value = member.values[constraint.parameter];
      return (std::count(constraint.values.begin(), constraint.values.end(), value) == 0) == constraint.negated;
    });
  });
}

Spelling spelling_named(const std::string& word) {
  if (const std::optional<Spelling> spelling = syntax::spellings.find(word)) return *spelling;
  throw InputError{"there is no spelling '" + word + "'", "the spellings are ptx, cuda and atomic_ref"};
}

// Replaces `${parameter}` and `${parameter.key}`. A reference to no parameter is kept: it may stand in a comment, and
// anywhere else the parser reports it.
class Substituter {
 public:
  Substituter(const Source& source, const std::vector<Parameter>& parameters, const Member& member)
      : source_{source}, parameters_{parameters}, member_{member} {
    for (std::size_t i = 0; i < parameters.size(); ++i) choices_.push_back(parameters[i].find(member.values[i]));
  }

  // `origin` is where `text` begins in the file.
  std::string substitute(std::string_view text, std::size_t origin) {
    append(text, origin, 0);
    return std::move(result_);
  }

  std::vector<syntax::Substitution> substitutions;
  std::size_t references = 0;

 private:
  void append(std::string_view text, std::size_t origin, int depth) {
    std::size_t copied = 0;
    for (std::size_t open = text.find("${"); open != none; open = text.find("${", open + 2)) {
      const std::size_t close = text.find_first_of("${}\n", open + 2);
      if (close == none || text[close] != '}') continue;
      const std::size_t offset = depth == 0 ? origin + open : origin;
      const std::string* replacement = look_up(text.substr(open + 2, close - open - 2), offset);
      if (replacement == nullptr) continue;
      source_.limit(offset, depth + 1, limits::substitution_depth, "texts within texts");
      source_.limit(offset, ++references, limits::references, "uses of parameters");
      result_ += text.substr(copied, open - copied);
      const std::size_t begin = result_.size();
      append(*replacement, offset, depth + 1);
      source_.limit(offset, result_.size(), limits::file_bytes, "bytes after substitution");
      copied = close + 1;
      if (depth == 0) substitutions.push_back({begin, result_.size(), offset, origin + copied});
    }
    result_ += text.substr(copied);
  }

  [[nodiscard]] const std::string* look_up(std::string_view reference, std::size_t offset) const {
    const std::size_t dot = reference.find('.');
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      if (parameters_[i].name != reference.substr(0, dot)) continue;
      if (dot == none) return &member_.values[i];
      const std::string key{reference.substr(dot + 1)};
      const Choice* choice = choices_[i];
      if (choice == nullptr || !choice->texts.contains(key)) {
        source_.fail(offset, "'" + parameters_[i].name + "' sets no text '" + key + "'",
                     "give each of its values one: {" + key + ": \"...\"}");
      }
      return &choice->texts.at(key);
    }
    return nullptr;
  }

  const Source& source_;
  const std::vector<Parameter>& parameters_;
  const Member& member_;
  std::vector<const Choice*> choices_;  // null for a value that only `--set` gave
  std::string result_;
};

std::size_t count_parts(const Formula& formula) {
  std::size_t parts = 1 + formula.parts.size();
  for (const Formula& child : formula.children) parts += count_parts(child);
  return parts;
}

// A short text can make a large test, so memory is bounded by counting what the test holds.
std::size_t count_parts(const Test& test) {
  std::size_t parts =
      count_parts(test.condition) + (test.filter ? count_parts(*test.filter) : 0) + test.also_observed.size();
  for (const OutcomeName& name : test.outcome_names) parts += count_parts(name.formula);
  const int elements_per_part = test.launches.empty() ? 1 : 8;  // a kernel's arrays are long, and cost little each
  for (const Location& location : test.locations) parts += 1 + (location.count - 1) / elements_per_part;
  for (const Thread& thread : test.threads) parts += thread.code.size() + thread.registers.size();
  return parts;
}

}  // namespace

Family::Family(std::string_view bytes, std::string file, std::string suite)
    : file_{std::move(file)},
      suite_{std::move(suite)},
      text_{syntax::clean_text(bytes, file_)},
      sweep_{syntax::read_sweep(Source{file_, text_})},
      name_{sweep_.name} {
  if (!suite_.empty() && !name_.starts_with(suite_ + "/")) name_ = suite_ + "/" + name_;
}

std::vector<Member> Family::members(const Settings& settings) const {
  std::vector<std::vector<std::string>> values;
  for (const Parameter& parameter : parameters()) {
    values.emplace_back();
    for (const Choice& choice : parameter.choices) {
      if (choice.by_default) values.back().push_back(choice.value);
    }
  }
  return combine(std::move(values), settings);
}

std::vector<Member> Family::all_members() const {
  Settings everything;
  for (const Parameter& parameter : parameters()) everything[parameter.name] = parameter.values();
  return members(everything);
}

std::vector<Member> Family::variations(const Member& member, const Settings& settings) const {
  std::vector<std::vector<std::string>> values;
  values.reserve(member.values.size());
  for (const std::string& value : member.values) values.push_back({value});
  return combine(std::move(values), settings);
}

bool Family::in_core(const Member& member) const { return selects(sweep_.core, member); }

std::vector<std::optional<Spelling>> Family::spellings(const Settings& settings) const {
  const std::vector<Spelling> chosen = spellings_in(settings);
  const auto is_spelling = [](const Parameter& parameter) { return parameter.name == "spelling"; };
  if (chosen.empty() || std::any_of(parameters().begin(), parameters().end(), is_spelling)) return {std::nullopt};
  return {chosen.begin(), chosen.end()};
}

std::vector<Member> Family::combine(std::vector<std::vector<std::string>> values, const Settings& settings) const {
  const Source source{file_, text_};
  const std::vector<std::optional<Spelling>> spelt = spellings(settings);
  std::size_t combinations = spelt.size();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = parameters()[i];
    if (const auto set = settings.find(parameter.name); set != settings.end()) {
      values[i] = set->second;
      // One `--set` serves many families, so each takes the values that it has. A user's plain list takes any.
      const bool open = parameter.choices[0].texts.empty() && (suite_.empty() || parameter.name == "spelling");
      if (!open) std::erase_if(values[i], [&](const std::string& value) { return parameter.find(value) == nullptr; });
    }
    source.limit(parameter.offset, combinations *= values[i].size(), limits::combinations, "combinations of values");
  }
  std::vector<Member> members;
  Member member{.values = std::vector<std::string>(values.size())};
  for (std::size_t number = 0; number < combinations; ++number) {
    member.spelling = spelt[number % spelt.size()];
    std::size_t rest = number / spelt.size();
    for (std::size_t i = values.size(); i-- > 0; rest /= values[i].size()) {
      member.values[i] = values[i][rest % values[i].size()];
    }
    if (!selects(sweep_.excluded, member)) members.push_back(member);
    source.limit(sweep_.name_offset, members.size(), limits::members, "tests in one family");
  }
  return members;
}

std::string Family::name_of(const Member& member) const {
  const Source source{file_, text_};
  std::string name = Substituter{source, parameters(), member}.substitute(name_, sweep_.name_offset);
  for (std::size_t i = 0; i < member.values.size(); ++i) {
    if (name_.find("${" + parameters()[i].name + "}") == none) name += "-" + member.values[i];
  }
  source.limit(sweep_.name_offset, name.size(), limits::name_length, "characters in a name");
  if (name.find_first_of(" \t\"{") != none || name.find("//") != none || name.find('*') != none || name.empty() ||
      name[0] == '#') {
    source.fail(sweep_.name_offset, "'" + name + "' cannot be the name of a test",
                "use letters, digits and . _ + - in it, and only parameters that @param declares");
  }
  return name;
}

std::vector<Test> Family::instantiate(std::span<const Member> members) const {
  std::size_t bytes_so_far = 0;
  std::vector<Test> tests;
  tests.reserve(members.size());
  std::size_t parts = 0;
  for (const Member& member : members) {
    tests.push_back(instantiate(member, bytes_so_far));
    Source{file_, text_}.limit(sweep_.name_offset, parts += count_parts(tests.back()), limits::family_parts,
                               "instructions, elements and comparisons in one family");
  }
  return tests;
}

Test Family::instantiate(const Member& member, std::size_t& bytes_so_far) const {
  const Source original{file_, text_};
  Substituter substituter{original, parameters(), member};
  const std::string text = substituter.substitute(sweep_.text, 0);
  original.limit(sweep_.name_offset, bytes_so_far += text.size() + substituter.references, limits::family_bytes,
                 "bytes in all tests of one family");
  std::map<std::string, std::string> params;
  std::vector<std::string> assignments;
  for (std::size_t i = 0; i < member.values.size(); ++i) {
    params[parameters()[i].name] = member.values[i];
    assignments.push_back(parameters()[i].name + "=" + member.values[i]);
  }
  Test test = syntax::read_test({file_, text_, text, std::move(substituter.substitutions), join(assignments, ", ")});
  test.name = name_of(member);
  test.params = std::move(params);
  if (suite_.empty()) test.file = file_;
  if (test.params.contains("spelling")) test.spelling = spelling_named(test.params["spelling"]);
  if (member.spelling) respell(test, *member.spelling);
  return test;
}

void respell(Test& test, Spelling spelling) {
  if (test.spelling == spelling) return;
  test.spelling = spelling;
  test.params["spelling"] = syntax::spellings[spelling];
  test.name += "-" + syntax::spellings[spelling];
}

std::vector<Spelling> spellings_in(const Settings& settings) {
  std::vector<Spelling> chosen;
  if (const auto set = settings.find("spelling"); set != settings.end()) {
    for (const std::string& word : set->second) chosen.push_back(spelling_named(word));
  }
  return chosen;
}

}  // namespace dogcat
