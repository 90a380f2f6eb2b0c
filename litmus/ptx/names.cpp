#include "litmus/ptx/names.hpp"

#include <charconv>

#include "litmus/support/limits.hpp"

namespace dogcat::ptx {
namespace {

std::string shortened(const syntax::Token& token) {
  return "'" + spelling_of(token).substr(0, limits::name_length) + "'";
}

// Those of PTX's special registers that have no one value, or whose value dogcat cannot know.
bool is_unknowable_special(std::string_view name) {
  constexpr auto beginnings = std::to_array<std::string_view>(
      {"smid", "nsmid", "nwarpid", "gridid", "pm", "envreg", "is_explicit_cluster", "total_smem_size", "aggr_smem_size",
       "reserved_smem_", "current_graph_exec", "tid", "ntid", "ctaid", "nctaid", "cluster", "nclusterid"});
  return std::ranges::any_of(beginnings, [&](std::string_view beginning) { return name.starts_with(beginning); });
}

}  // namespace

void Names::declare(Declaration declaration) {
  Block& scope = scopes_.back();
  context_.source.limit(declaration.offset, scope.names.size() + scope.numbered.size() + 1, limits::ptx_registers,
                        "declarations");
  const std::string name = declaration.name;
  (declaration.registers > 0 ? scope.numbered : scope.names).insert_or_assign(name, std::move(declaration));
}

void Names::declare_label(const BodyPart& label) {
  if (!scopes_.back().labels.emplace(label.text.text, &label).second) {
    context_.source.fail(label.text.offset, "this label is defined twice", "put inline PTX that has a label in { }");
  }
}

std::optional<Home> Names::find(const syntax::Token& token) const {
  const std::string name = spelling_of(token);
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  int number = 0;
  const bool numbered = std::from_chars(name.data() + stem.size(), name.data() + name.size(), number).ec == std::errc{};
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto exact = scope->names.find(name); exact != scope->names.end()) {
      return context_.storage.home_of(exact->second);
    }
    const auto range = numbered ? scope->numbered.find(stem) : scope->numbered.end();
    if (range != scope->numbered.end() && number < range->second.registers) {
      return context_.storage.home_of(range->second, number);
    }
  }
  if (name == syntax::sink_register) {
    return Home{context_.storage.implied_register(syntax::sink_register, {TypeKind::bits, 16}), {}, 16};
  }
  if (token.marked && token.word.text == syntax::carry_register) {
    return Home{context_.storage.implied_register(syntax::carry_register, predicate_type), {}, 1};
  }
  if (const std::optional<Symbol> symbol = context_.variables.find(name)) return Home{.symbol = *symbol};
  return std::nullopt;
}

Home Names::home(const syntax::Token& token) const {
  if (const std::optional<Home> found = find(token)) return *found;
  if (token.word.text.find('.') != syntax::none || (token.marked && is_unknowable_special(token.word.text))) {
    throw Shortfall{"the register " + shortened(token)};
  }
  context_.source.fail(token.word.offset, shortened(token) + " is not declared", "");
}

int Names::reg(const syntax::Token& token) const {
  const int found = home(token).reg;
  if (found < 0) context_.source.fail(token.word.offset, shortened(token) + " is no register", "");
  return found;
}

Operand Names::operand(const syntax::Token& token, Type type) const {
  const auto constant = [&](Value value) {
    return Operand{.constant = (value + token.offset) & all_ones(type.bytes), .negated = token.negated};
  };
  if (!token.marked && token.word.text.find_first_of("+-0123456789") == 0) {
    return constant(read_constant(context_.source, token.word, type, syntax::Dialect::compiled));
  }
  if (!token.marked && token.word.text == "WARP_SZ") return constant(32);
  if (token.marked && token.word.text == "reserved_smem_offset_1")
    return constant(context_.variables.reserved_shared());
  const std::optional<Special> special = token.marked ? syntax::special_named(token.word.text) : std::nullopt;
  const Home found = special && !find(token) ? Home{} : home(token);
  if (found.reg < 0 && !special) return constant(found.symbol.address);
  if (token.offset != 0) throw Shortfall{"an offset from " + shortened(token)};
  return found.reg >= 0 ? Operand{.reg = found.reg, .negated = token.negated} : Operand{.special = *special};
}

const BodyPart& Names::label(const syntax::Word& name, BodyPart::Kind kind) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    const auto found = scope->labels.find(name.text);
    if (found != scope->labels.end() && found->second->kind == kind) return *found->second;
  }
  context_.source.fail(name.offset, "the function has no label " + shortened({name}), "");
}

}  // namespace dogcat::ptx
