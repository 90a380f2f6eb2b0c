#include "litmus/syntax/qualifiers.hpp"

#include "litmus/ir/float_format.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

// No slip of the pen, and so worth no suggestion.
constexpr std::string_view unsupported_instructions =
    "alloca brkpt brx call clusterlaunchcontrol discard istypep ldmatrix mma movmatrix "
    "multimem pmevent setmaxnreg stackrestore stacksave stmatrix suq tcgen05 tensormap tex tld4 txq vabsdiff vabsdiff2 "
    "vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub "
    "vsub2 vsub4 wgmma wmma";

// What the table's rows cannot say: which types and modifiers go together.
bool is_meaningful(const Instruction& in) {
  const Modifiers modifiers = in.modifiers;
  const int pairs = floats_in(in.type);
  const int source_pairs = floats_in(in.source_type);
  if (in.function == Function::cvt) {
    const bool to_whole = modifiers.among(Modifier::rni, Modifier::rpi) >= 0;
    const bool float_modifiers = modifiers.among(Modifier::relu, Modifier::satfinite) >= 0;
    if (!is_float(in.type)) return source_pairs == 1 && to_whole == is_float(in.source_type) && !float_modifiers;
    return is_float(in.source_type) ? source_pairs <= pairs : pairs == 1 && !to_whole;
  }
  if (in.function == Function::setp || in.function == Function::set) {
    const bool on_floats = is_float(in.function == Function::set ? in.source_type : in.type);
    if (on_floats ? modifiers.among(Modifier::ls, Modifier::hi) >= 0
                  : modifiers.among(Modifier::equ, Modifier::nan) >= 0 || modifiers.has(Modifier::ftz)) {
      return false;
    }
    return in.function == Function::setp ||
           (is_float(in.type) ? pairs == source_pairs : in.type.bytes >= 2 * source_pairs);
  }
  if (in.function >= Function::cvta) return in.type.bytes >= 4;
  if (in.type.bytes == 16) return modifiers.empty();
  return modifiers.has(Modifier::xorsign) == modifiers.has(Modifier::abs) &&
         !(modifiers.has(Modifier::wide) && (in.type.bytes > 4 || modifiers.among(Modifier::cc, Modifier::sat) >= 0));
}

void read_modifiers(Qualifiers& qualifiers, Statement& statement) {
  for (std::string_view group : split(statement.form->modifiers, ' ')) {
    const bool required = group.ends_with('!');
    if (required) group.remove_suffix(1);
    if (group.empty() || (!required && qualifiers.remaining() == 0)) continue;
    const std::vector<std::string_view> choices = split(group, '|');
    const std::optional<std::string> word = qualifiers.take_among(choices);
    if (!word && required) qualifiers.lacks(choices);
    // A plain product is the low half.
    if (!word || (*word == "lo" && statement.form->name == "mul")) continue;
    statement.instruction.modifiers.add(*modifier_words.find(*word));
  }
}

}  // namespace

Qualifiers::Qualifiers(Scanner& scanner) {
  const std::string_view text = scanner.rest();
  whole_ = taken_ = name_ = scanner.name("an instruction", "instructions look like 'ld.relaxed.gpu r0, x'");
  base_ = lower_case(name_.text);
  constexpr std::size_t most_qualifiers = 16;
  while (scanner.accept(".")) {
    const std::string_view rest = scanner.rest();
    std::size_t length = scanner.peek_word().size();
    if (length == 0) scanner.expected("a qualifier", "qualifiers look like '.relaxed.gpu.u32'");
    while (rest.substr(length).starts_with("::")) {
      for (length += 2; length < rest.size() && is_word_character(rest[length]);) ++length;
    }
    scanner.source().limit(scanner.offset(), words_.size() + 1, most_qualifiers, "qualifiers");
    whole_.text = text.substr(0, scanner.offset() + length - name_.offset);
    words_.push_back({scanner.take(length), lower_case(rest.substr(0, length))});
  }
}

std::optional<std::string> Qualifiers::take_among(std::span<const std::string_view> choices) {
  return take([&](const std::string& qualifier) -> std::optional<std::string> {
    for (const std::string_view word : choices) {
      if (word.size() == qualifier.size() && lower_case(word) == qualifier) return std::string{word};
    }
    return std::nullopt;
  });
}

std::string Qualifiers::require(std::initializer_list<std::string_view> choices) {
  std::optional<std::string> word = take_among(choices);
  if (!word) lacks(choices);
  return std::move(*word);
}

void Qualifiers::fail(const std::string& message, const std::string& hint) const {
  throw Refusal{taken_.offset, message, hint};
}

void Qualifiers::clash(const Word& first) const {
  fail("'." + taken_.str() + "' clashes with '." + first.str() + "'", "keep one of them");
}

void Qualifiers::lacks(std::span<const std::string_view> choices) const {
  const std::vector<std::string> words(choices.begin(), choices.end());
  throw Refusal{name_.offset, whole_.quoted() + " lacks a qualifier",
                (words.size() == 1 ? "add ." : "add one of .") + join(words, ", .")};
}

void Qualifiers::not_supported() const {
  throw Refusal{name_.offset, "PTX that dogcat does not support: " + whole_.quoted(),
                "docs/format.md lists the instructions"};
}

void Qualifiers::unknown_instruction() const {
  if (base_.starts_with("__") || base_.starts_with("atomic")) {
    fail(name_.quoted() + " is CUDA C++, and a cell holds PTX",
         "write 'fence.sc.gpu', 'bar.sync 0' or 'atom.add r0, x, 1'; '@spelling cuda;' compiles them as C++");
  }
  if (std::ranges::count(split(unsupported_instructions, ' '), base_) != 0) not_supported();
  std::vector<std::string> known{"exists", "forall", "locations", "filter"};
  for (const InstructionForm& form : instruction_table()) {
    if (std::ranges::count(known, form.name) == 0) known.emplace_back(form.name);
  }
  const std::string near = suggest(base_, known);
  fail("unknown instruction " + name_.quoted(), near.empty() ? "docs/format.md lists the instructions" : near);
}

void Qualifiers::finish() const {
  if (words_.empty()) return;
  const auto& [word, lower] = words_.front();
  if (lower == "bulk") not_supported();
  std::vector<std::string> known{"global", "shared"};
  known.insert(known.end(), orders.words.begin(), orders.words.end());
  known.insert(known.end(), scopes.words.begin(), scopes.words.end());
  known.insert(known.end(), arithmetics.words.begin(), arithmetics.words.end());
  const bool misplaced = std::ranges::count(known, lower) != 0;
  const std::string near = misplaced ? "" : suggest(word.text, known);
  throw Refusal{word.offset, name_.quoted() + " does not take '." + word.str() + "' here",
                near.empty() ? "docs/format.md lists the qualifiers of each instruction" : near};
}

void read_calculation(Qualifiers& qualifiers, Statement& statement, bool compiled) {
  Instruction& in = statement.instruction;
  const InstructionForm*& form = statement.form;
  const bool two_types = form->source_types != 0;
  statement.type = form->types == 0 ? Type{TypeKind::unsigned_int, 8}
                   : two_types      ? qualifiers.take_first(type_named)
                                    : qualifiers.take(type_named);
  const auto undefined_on = [&](Type type) {
    const bool on_floats = is_float(type) && form->types == (types::bits | types::predicate);
    qualifiers.fail("'" + qualifiers.base() + "' is not defined on " + (on_floats ? "floats" : to_string(type)),
                    "give it another type");
  };
  if (statement.type) {
    if (find_form(form->name, statement.type) == nullptr) undefined_on(*statement.type);
    form = find_form(form->name, in.type = *statement.type);
  }
  if (two_types) {
    const std::optional<Type> source = qualifiers.take(type_named);
    if (!source) qualifiers.fail("'" + qualifiers.base() + "' needs two types", "write it like 'cvt.u64.u32'");
    if (!types::contains(form->source_types, *source)) undefined_on(*source);
    in.source_type = *source;
  }
  in.function = form->function;
  if (form->takes_carry) in.modifiers.add(Modifier::carry_in);
  // Tables have always let either follow any arithmetic, to no effect.
  if (!compiled && in.is_plain_arithmetic() && qualifiers.remaining() == 1) qualifiers.take_one_of({"lo", "rn"});
  read_modifiers(qualifiers, statement);
  qualifiers.finish();
  // Plain arithmetic makes the host's NaN, and not PTX's.
  if (compiled && in.is_plain_arithmetic() && is_float(in.type) && in.arithmetic <= Arithmetic::div) {
    in.modifiers.add(Modifier::rn);
  }
  if (!statement.type && !(in.modifiers.empty() && (form->roles.results == "t" || form->roles.results == "w"))) {
    qualifiers.fail("'" + qualifiers.base() + "' needs a type", "add one, such as '.u32'");
  }
  if (!is_meaningful(in)) qualifiers.fail("these types and qualifiers do not go together", "see the PTX manual");
}

}  // namespace dogcat::syntax
