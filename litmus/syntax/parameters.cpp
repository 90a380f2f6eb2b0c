#include "litmus/syntax/parameters.hpp"

#include <algorithm>

#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/header.hpp"
#include "litmus/syntax/scanner.hpp"

namespace dogcat::syntax {
namespace {

constexpr std::string_view param_hint =
    "write '@param width = 32, 64;' or '@param flag = plain {ld: \"ld.weak\"}, ...;'";
constexpr std::string_view selector_hint = "write it like this: @exclude space = shared, scope = gpu | sys;";

bool is_value_character(char character) {
  return (is_word_character(character) && character != '$') || character == '.' || character == '+' || character == '-';
}

Word read_value(Scanner& scanner, std::string_view hint) {
  const std::string_view rest = scanner.rest();
  const std::size_t length = std::find_if_not(rest.begin(), rest.end(), is_value_character) - rest.begin();
  if (!is_parameter_value(rest.substr(0, length))) scanner.expected("a value", hint);
  return scanner.take(length);
}

void read_texts(Scanner& scanner, Choice& choice) {
  while (!scanner.accept("}")) {
    const Word key = scanner.name("the name of a text", param_hint);
    scanner.expect(":", param_hint);
    const Word text = scanner.at("\"") ? scanner.quoted("a text", param_hint) : read_value(scanner, param_hint);
    if (!choice.texts.emplace(key.text, text.text).second) {
      scanner.source().fail(key.offset, key.quoted() + " is given twice", "remove one of the two");
    }
    if (!scanner.at("}")) scanner.expect(",", param_hint);
  }
}

void read_choice(Scanner& scanner, Parameter& parameter) {
  Choice choice{.by_default = !scanner.accept("(")};
  const Word value = read_value(scanner, param_hint);
  if (!choice.by_default) scanner.expect(")", "a value outside the default sweep stands in parentheses: (16)");
  choice.value = value.str();
  if (scanner.accept("{")) read_texts(scanner, choice);
  const Source& source = scanner.source();
  source.limit(value.offset, parameter.choices.size() + 1, limits::members, "values of a parameter");
  if (parameter.find(value.text) != nullptr) {
    source.fail(value.offset, value.quoted() + " is given twice", "remove one of the two");
  }
  const auto same_key = [](const auto& left, const auto& right) { return left.first == right.first; };
  const auto& first = parameter.choices.empty() ? choice.texts : parameter.choices.front().texts;
  if (!std::equal(first.begin(), first.end(), choice.texts.begin(), choice.texts.end(), same_key)) {
    source.fail(value.offset, value.quoted() + " does not set the same texts as '" + parameter.choices[0].value + "'",
                "give every value the same names; a text may be empty: \"\"");
  }
  parameter.choices.push_back(std::move(choice));
}

std::optional<std::size_t> index_of(const Sweep& sweep, std::string_view name) {
  for (std::size_t i = 0; i < sweep.parameters.size(); ++i) {
    if (sweep.parameters[i].name == name) return i;
  }
  return std::nullopt;
}

void read_parameter(Scanner& scanner, Sweep& sweep) {
  const Source& source = scanner.source();
  const Word name = scanner.name("the name of a parameter", param_hint);
  source.limit(name.offset, sweep.parameters.size() + 1, limits::parameters, "parameters");
  if (index_of(sweep, name.text))
    source.fail(name.offset, name.quoted() + " is declared twice", "remove one of the two");
  scanner.expect("=", param_hint);
  Parameter parameter{.name = name.str(), .offset = name.offset};
  do {
    read_choice(scanner, parameter);
  } while (scanner.accept(","));
  if (std::none_of(parameter.choices.begin(), parameter.choices.end(),
                   [](const Choice& each) { return each.by_default; })) {
    source.fail(name.offset, name.quoted() + " has no default value", "leave at least one out of parentheses");
  }
  sweep.parameters.push_back(std::move(parameter));
}

Constraint read_constraint(Scanner& scanner, const Sweep& sweep) {
  const Word name = scanner.name("a parameter", selector_hint);
  const std::optional<std::size_t> index = index_of(sweep, name.text);
  if (!index) scanner.source().fail(name.offset, "no parameter " + name.quoted(), "declare it above, with @param");
  Constraint constraint{.parameter = *index, .negated = scanner.accept("!=")};
  if (!constraint.negated && !scanner.accept("==")) scanner.expect("=", selector_hint);
  const Parameter& parameter = sweep.parameters[*index];
  do {
    const Word value = read_value(scanner, selector_hint);
    if (parameter.find(value.text) == nullptr) {
      scanner.source().fail(value.offset, name.quoted() + " has no value " + value.quoted(),
                            "its values are " + join(parameter.values(), ", "));
    }
    constraint.values.push_back(value.str());
  } while (scanner.accept("|"));
  return constraint;
}

void read_selector(Scanner& scanner, const Sweep& sweep, std::vector<Selector>& selectors) {
  std::size_t values = 0;
  for (const Selector& selector : selectors) {
    for (const Constraint& constraint : selector) values += constraint.values.size();
  }
  Selector& selector = selectors.emplace_back();
  scanner.source().limit(scanner.offset(), selectors.size(), limits::selected_values, "@exclude or @core directives");
  if (scanner.at(";") || scanner.at("}")) return;
  do {
    const std::size_t offset = scanner.offset();
    selector.push_back(read_constraint(scanner, sweep));
    scanner.source().limit(offset, values += selector.back().values.size(), limits::selected_values,
                           "values in @exclude or @core");
  } while (scanner.accept(","));
}

bool read_directive(Scanner& scanner, Sweep& sweep) {
  if (!scanner.accept("@")) return false;
  if (scanner.accept_keyword("param")) {
    read_parameter(scanner, sweep);
  } else if (scanner.accept_keyword("exclude")) {
    read_selector(scanner, sweep, sweep.excluded);
  } else if (scanner.accept_keyword("core")) {
    read_selector(scanner, sweep, sweep.core);
  } else {
    return false;
  }
  if (!scanner.at(";") && !scanner.at("}")) scanner.expected("',' or ';'", "a directive ends with ';'");
  return true;
}

}  // namespace

const Choice* Parameter::find(std::string_view value) const {
  const auto found =
      std::find_if(choices.begin(), choices.end(), [&](const Choice& each) { return each.value == value; });
  return found == choices.end() ? nullptr : &*found;
}

std::vector<std::string> Parameter::values() const {
  std::vector<std::string> all;
  all.reserve(choices.size());
  for (const Choice& choice : choices) all.push_back(choice.value);
  return all;
}

bool is_parameter_value(std::string_view value) {
  return !value.empty() && value.size() <= limits::name_length &&
         std::all_of(value.begin(), value.end(), is_value_character);
}

Sweep read_sweep(const Source& source) {
  Scanner scanner{source};
  const Word name = read_header(scanner).name;
  Sweep sweep{.name = name.str(), .name_offset = name.offset, .text = std::string{source.text()}};
  scanner.accept("{");
  do {
    const std::size_t begin = scanner.offset();
    if (read_directive(scanner, sweep)) {
      std::fill(sweep.text.begin() + begin, sweep.text.begin() + scanner.offset(), ' ');
    } else {
      scanner.skip_entry();
    }
  } while (scanner.accept(";"));
  return sweep;
}

}  // namespace dogcat::syntax
