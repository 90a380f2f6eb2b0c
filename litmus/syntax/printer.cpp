#include "litmus/syntax/printer.hpp"

#include <algorithm>

#include "litmus/ir/outcome.hpp"
#include "litmus/ir/typing.hpp"
#include "litmus/support/hash.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/instruction_printer.hpp"
#include "litmus/syntax/keywords.hpp"
#include "litmus/syntax/launches.hpp"

namespace dogcat {
namespace {

using syntax::print_constant;
using Words = std::vector<std::string>;

std::string print_location(const Location& location, bool typed) {
  std::string text = location.space == Space::global ? "" : to_string(location.space) + " ";
  text += (typed ? to_string(location.type) + " " : "") + location.name;
  if (location.count > 1) text += "[" + std::to_string(location.count) + "]";
  Words values;
  const std::vector<Value>& initial = location.initial;
  const bool uniform = std::count(initial.begin(), initial.end(), initial.at(0)) == std::ssize(initial);
  for (const Value value : std::span{initial}.first(uniform ? 1 : initial.size())) {
    values.push_back(print_constant(value, location.type));
  }
  text += " = " + (uniform ? values[0] : "{" + join(values, ", ") + "}");
  if (location.home_gpu) text += " @ gpu " + std::to_string(*location.home_gpu);
  return location.space == Space::shared ? text + " @ cta " + std::to_string(location.home_cta) : text;
}

// One list for the locations and aliases, and one for each thread's registers.
std::vector<Words> declarations(const Test& test, bool typed) {
  std::vector<Words> groups(1);
  for (const Location& location : test.locations) groups[0].push_back(print_location(location, typed));
  for (const Alias& alias : test.aliases) {
    groups[0].push_back(alias.name + " @ " + syntax::proxies[alias.proxy] + " aliases " + alias.target);
  }
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    Words& group = groups.emplace_back();
    for (const Register& each : test.threads[thread].registers) {
      group.push_back((typed ? to_string(each.type) + " " : "") + "P" + std::to_string(thread) + ":" + each.name +
                      " = " + print_constant(each.initial, each.type));
    }
  }
  return groups;
}

std::string in_quotes(std::string words) {
  std::replace(words.begin(), words.end(), '"', '\'');
  std::replace(words.begin(), words.end(), '\n', ' ');
  return "\"" + words + "\"";
}

std::string print_init_block(const Test& test, bool typed) {
  std::string text = "{\n";
  if (test.spelling != Spelling::ptx) text += "  @spelling " + to_string(test.spelling) + ";\n";
  if (test.about_compiler) text += "  @about compiler;\n";
  if (test.about_hangs) text += "  @about hangs;\n";
  for (const Words& group : declarations(test, typed)) {
    if (!group.empty()) text += "  " + join(group, "; ") + ";\n";
  }
  for (const OutcomeName& name : test.outcome_names) {
    text += "  @outcome " + in_quotes(name.words) + " " + print_formula(test, name.formula) + ";\n";
  }
  if (!test.timeout_words.empty()) text += "  @timeout " + in_quotes(test.timeout_words) + ";\n";
  return text + "}\n";
}

std::string print_thread_head(const Test& test, int index) {
  const Thread& thread = test.threads[index];
  const Placement& place = thread.placement;
  std::string text = "P" + std::to_string(index) + "@";
  if (place.host) return text + "host";
  text += "cta " + std::to_string(place.cta);
  if (thread.blocks > 1) text += ".." + std::to_string(place.cta + thread.blocks - 1);
  text += ",gpu " + std::to_string(place.gpu);
  if (thread.grid > 0) text += ",grid " + std::to_string(thread.grid);
  if (thread.stream > 0) text += ",stream " + std::to_string(thread.stream);
  if (thread.dependent) text += ",dependent";
  if (place.cluster) text += ",cluster " + std::to_string(*place.cluster);
  if (place.warp) text += ",warp " + std::to_string(*place.warp);
  return thread.lanes > 1 ? text + ",lanes " + std::to_string(thread.lanes) : text;
}

std::string print_table(const Test& test, bool typed) {
  std::size_t height = 0;
  for (const Thread& thread : test.threads) height = std::max(height, thread.code.size());
  Words rows(height + 1);
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    Words cells{print_thread_head(test, thread)};
    for (const Instruction& each : test.threads[thread].code) {
      cells.push_back(syntax::print_cell(test, thread, each, typed));
    }
    cells.resize(rows.size());
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, cell.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      cells[row].resize(width, ' ');
      rows[row] += " " + cells[row] + (thread + 1 == std::ssize(test.threads) ? " ;\n" : " |");
    }
  }
  return join(rows, "");
}

std::string print_launches(const Test& test) {
  std::string text;
  for (const KernelLaunch& launch : test.launches) text += syntax::print_launch(test, launch) + "\n";
  return text;
}

std::string print_cpp(const Test& test) {
  std::string text =
      syntax::print_sources(test, false) + (test.prelude ? "prelude {" + test.prelude->text + "}\n" : "");
  text += syntax::print_sources(test, true) + print_launches(test);
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    text += print_thread_head(test, thread) + " {" + test.threads[thread].body->text + "}\n";
  }
  return text;
}

Words names_of(const Test& test, const std::vector<Observable>& list) {
  Words names;
  for (const Observable& observable : list) names.push_back(name_of(test, observable));
  return names;
}

std::string print_conditions(const Test& test) {
  const auto wrapped = [&](const Formula& formula) {
    const std::string text = print_formula(test, formula);
    return formula.kind == Formula::Kind::hybrid || formula.kind == Formula::Kind::negation ? text : "(" + text + ")";
  };
  return (test.filter ? "filter " + wrapped(*test.filter) + "\n" : "") +
         (test.has_condition() ? to_string(test.quantifier) + " " + wrapped(test.condition) + "\n" : "");
}

std::string print_comparison(const Test& test, const Formula& comparison) {
  const Type type = comparison_type(test, comparison);
  const bool equality = comparison.relation == Relation::eq || comparison.relation == Relation::ne;
  const auto side = [&](const Term& term) {
    if (term.observable) return name_of(test, *term.observable);
    return equality || type.kind != TypeKind::signed_int ? print_constant(term.constant, type)
                                                         : format_value(term.constant, type);
  };
  return side(comparison.left) + " " + syntax::relation_symbols[comparison.relation] + " " + side(comparison.right);
}

// Labels are numbered in order, since their names are layout.
std::string canonical_code(const Test& test, int thread) {
  Words labels;
  for (const Instruction& each : test.threads[thread].code) {
    if (each.opcode == Opcode::label) labels.push_back(each.label);
  }
  std::string text = print_thread_head(test, thread) + "\n";
  for (Instruction each : test.threads[thread].code) {
    each.label = "L" + std::to_string(std::find(labels.begin(), labels.end(), each.label) - labels.begin());
    text += syntax::print_cell(test, thread, each, true) + "\n";
  }
  return text;
}

// Comments and the amount of blank space are layout.
std::string canonical_cpp(const std::optional<CppText>& cpp) {
  if (!cpp) return "";
  std::string text = "{";
  const char* previous_end = nullptr;
  for (const std::string_view token : syntax::cpp_tokens(cpp->text)) {
    text.append(token.data() == previous_end ? "" : " ").append(token);
    previous_end = token.data() + token.size();
  }
  return text + "}\n";
}

std::string sorted_line(Words words) {
  std::sort(words.begin(), words.end());
  return join(words, ";") + "\n";
}

}  // namespace

std::string print_test(const Test& test) {
  const bool typed = has_types(test);  // without them it stays readable by Dat3M
  std::string text = "PTX " + (test.name.empty() ? "unnamed" : test.name) + "\n";
  for (const std::string_view line : split(test.description, '\n')) {
    if (!line.empty()) text.append("\"").append(line).append("\"\n");
  }
  text += print_init_block(test, typed) + (test.is_compiled() ? print_cpp(test) : print_table(test, typed));
  if (!test.also_observed.empty()) text += "locations [" + join(names_of(test, test.also_observed), "; ") + "]\n";
  return text + print_conditions(test);
}

std::string print_instruction(const Test& test, int thread, const Instruction& instruction) {
  if (instruction.position.text) return *instruction.position.text;
  const bool typed = has_types(test) || instruction.type != Type{} || instruction.elements > 1;
  return syntax::print_cell(test, thread, instruction, typed);
}

std::string print_formula(const Test& test, const Formula& formula) {
  using enum Formula::Kind;
  if (formula.kind == comparison) return print_comparison(test, formula);
  if (formula.kind == hybrid) return "hybrid(" + join(names_of(test, formula.parts), ", ") + ")";
  Words parts;
  for (const Formula& child : formula.children) {
    const bool binds_tighter =
        child.kind == hybrid || child.kind == negation || (child.kind == comparison && formula.kind != negation);
    parts.push_back(binds_tighter ? print_formula(test, child) : "(" + print_formula(test, child) + ")");
  }
  if (formula.kind == negation) return "~" + parts.at(0);
  if (parts.empty()) return formula.kind == conjunction ? "0 == 0" : "0 != 0";
  return join(parts, formula.kind == conjunction ? " /\\ " : " \\/ ");
}

std::string to_string(Scope scope) { return syntax::scopes[scope]; }
std::string to_string(Order order) { return syntax::orders[order]; }
std::string to_string(Space space) { return syntax::spaces[space]; }
std::string to_string(Spelling spelling) { return syntax::spellings[spelling]; }
std::string to_string(Arithmetic arithmetic) { return syntax::arithmetics[arithmetic]; }
std::string to_string(Quantifier quantifier) { return syntax::quantifiers[quantifier]; }

// Saved results are matched by this, so a unit test pins the text that it digests.
std::string hash_test(const Test& test) {
  std::string text = to_string(test.spelling) + (test.about_compiler ? " compiler\n" : "\n");
  for (Words& group : declarations(test, true)) text += sorted_line(std::move(group));
  text += syntax::print_sources(test, false) + canonical_cpp(test.prelude) + syntax::print_sources(test, true);
  text += print_launches(test);
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    text += canonical_code(test, thread) + canonical_cpp(test.threads[thread].body);
  }
  text += sorted_line(names_of(test, observables(test))) + print_conditions(test);

  return format_value(hash_bytes(text), {TypeKind::bits, 8}).substr(2);
}

}  // namespace dogcat
