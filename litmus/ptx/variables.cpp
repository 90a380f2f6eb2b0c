#include "litmus/ptx/variables.hpp"

#include <cxxabi.h>

#include <cstdlib>

#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::ptx {
namespace {

// Functions have addresses at which there is no memory.
constexpr std::uint64_t first_function = std::uint64_t{4} << 40;

// Without the function that it is declared in, or the namespaces that compilers make up.
std::string variable_name(const std::string& symbol) {
  std::string name = demangle(symbol);
  if (name == symbol) return name;
  const bool made_up = name.starts_with("_INTERNAL_") && name.find("::") != syntax::none;
  if (made_up) name.erase(0, name.find("::") + 2);
  const bool in_function = symbol.starts_with("_ZZ") || name.find(")::") != syntax::none;
  if (in_function && !name.ends_with('>') && name.find("::") != syntax::none) name.erase(0, name.rfind("::") + 2);
  return name;
}

// Compilers declare every array and struct as bytes, and leave only the alignment to tell of its elements.
int element_bytes(const Declaration& declaration) {
  if (declaration.type->bytes > 1 || declaration.dimensions.empty()) return declaration.type->bytes;
  return declaration.alignment <= 8 && declaration.bytes() % declaration.alignment == 0 ? declaration.alignment : 0;
}

}  // namespace

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z") || name.size() > limits::ptx_path_length) return name;
  const std::unique_ptr<char, void (*)(void*)> text{abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                    std::free};
  return text ? text.get() : name;
}

Variables::Variables(const syntax::Source& source, const Outline& outline) : source_{source}, outline_{outline} {
  for (const Declaration& each : outline.variables) {
    const Declaration*& known = top_level_[each.name];
    if (known == nullptr || known->is_extern) known = &each;
  }
  // Initializers may point at variables that follow them.
  std::vector<std::pair<const Declaration*, int>> placed;
  for (const Declaration& each : outline.variables) {
    if (each.space == StateSpace::shared || top_level_[each.name] != &each) continue;
    if (const std::optional<int> index = placed_[each.offset] = place(each)) placed.emplace_back(&each, *index);
  }
  for (const auto& [declaration, index] : placed) initialize(*declaration, index);
}

std::optional<int> Variables::place(const Declaration& declaration) {
  const bool shared = declaration.space == StateSpace::shared;
  const bool global = declaration.space == StateSpace::global;
  const std::int64_t bytes = declaration.bytes();
  const bool unsized = bytes == 0 && declaration.initializer != syntax::none;
  if (!declaration.type || (!shared && !global && declaration.space != StateSpace::constant) ||
      (declaration.is_extern && !(shared && bytes == 0)) || bytes > limits::ptx_variable_bytes) {
    return std::nullopt;
  }
  Variable variable{.name = variable_name(declaration.name),
                    .space = *declaration.space,
                    .bytes = static_cast<int>(bytes),
                    .element_bytes = element_bytes(declaration),
                    .symbol = declaration.name};
  if (shared && bytes == 0) {
    // Every `extern __shared__` array is the same memory.
    for (int index = 0; index < std::ssize(variables_); ++index) {
      if (variables_[index].space == StateSpace::shared && variables_[index].bytes == 0) return index;
    }
    variable.address = addresses::dynamic_shared;
  } else {
    // Slot 0 stays empty, as does at least half of a slot after each variable.
    const std::uint64_t spacing = global ? addresses::global_spacing : addresses::shared_spacing;
    int& used = used_slots_[variable.space];
    variable.address = global ? addresses::of_global(used) : (used + 1) * spacing;
    used += static_cast<int>(((unsized ? limits::ptx_bytes : bytes) + spacing / 2) / spacing) + 1;
    source_.limit(declaration.offset, used, shared ? limits::ptx_shared_variables : limits::ptx_variables,
                  shared ? "shared variables" : "variables");
  }
  variables_.push_back(std::move(variable));
  return static_cast<int>(variables_.size()) - 1;
}

void Variables::initialize(const Declaration& declaration, int index) {
  if (declaration.initializer == syntax::none) return;
  syntax::Scanner scanner{source_, declaration.initializer};
  std::vector<std::uint8_t> bytes;
  try {
    read_values(scanner, declaration, 0, 0, bytes);
    if (!scanner.at(";") && !scanner.at(",")) throw Shortfall{};
  } catch (const Shortfall&) {
    placed_[declaration.offset].reset();
    return;
  }
  initial_bytes_ += bytes.size();
  Variable& variable = variables_[index];
  variable.bytes = std::max(variable.bytes, static_cast<int>(bytes.size()));
  variable.initial = std::move(bytes);
}

void Variables::read_values(syntax::Scanner& scanner, const Declaration& declaration, std::size_t dimension,
                            std::int64_t offset, std::vector<std::uint8_t>& bytes) {
  const Type type = *declaration.type;
  source_.limit(scanner.offset(), initial_bytes_ + offset + type.bytes, limits::ptx_bytes, "bytes of initial values");
  if (dimension == declaration.dimensions.size()) {
    const Value value = read_value(scanner, type, 0);
    bytes.resize(std::max<std::size_t>(bytes.size(), offset + type.bytes));
    for (int byte = 0; byte < type.bytes; ++byte) bytes[offset + byte] = byte_of(value, byte);
    return;
  }
  std::int64_t stride = type.bytes;
  for (const int length : std::span{declaration.dimensions}.subspan(dimension + 1)) {
    stride = std::min<std::int64_t>(stride * length, limits::ptx_variable_bytes);
  }
  if (!scanner.accept("{") || stride == 0) throw Shortfall{};
  const int length = declaration.dimensions[dimension];
  for (int index = 0; !scanner.accept("}"); ++index) {
    if (index > 0 && !scanner.accept(",")) throw Shortfall{};
    if (index == length && length > 0) source_.fail(scanner.offset(), "there are more values than elements", "");
    read_values(scanner, declaration, dimension + 1, offset + index * stride, bytes);
  }
}

// A constant, `x+4`, `generic(x)+4`, or one byte of such an address: `0xFF00(generic(x)+4)`.
Value Variables::read_value(syntax::Scanner& scanner, Type type, int depth) {
  const auto constant = [&](const syntax::Word& word, Type as) {
    return read_constant(source_, word, as, syntax::Dialect::compiled);
  };
  constexpr Type address_type{TypeKind::bits, 8};
  if (scanner.at("(") || scanner.at("~") || scanner.at("{") || scanner.at("!")) throw Shortfall{};
  const syntax::Token token = read_token(scanner, syntax::Dialect::compiled, "");
  if (token.word.text.find_first_of("-0123456789") == 0) {
    if (depth > 0 || !scanner.accept("(")) return constant(token.word, type);
    const auto mask = static_cast<std::uint64_t>(constant(token.word, address_type));
    const Value value = read_value(scanner, address_type, depth + 1);
    if (!scanner.accept(")")) throw Shortfall{};
    return (value & mask) >> std::countr_zero(mask);
  }
  const bool generic = token.word.text == "generic" && scanner.accept("(");
  const std::string name = spelling_of(generic ? read_name(scanner) : token);
  const auto declared = top_level_.find(name);
  // Its initializer would be read within this one.
  if (declared != top_level_.end() && !placed_.contains(declared->second->offset)) throw Shortfall{};
  const std::optional<Symbol> symbol = find(name);
  if (!symbol || (generic && !scanner.accept(")"))) throw Shortfall{};
  const Value address = symbol->address + (generic ? addresses::window(symbol->space) : 0);
  return scanner.accept("+") ? address + constant(scanner.literal("an offset", ""), address_type) : address;
}

std::optional<Symbol> Variables::find(const std::string& name) {
  if (const auto variable = top_level_.find(name); variable != top_level_.end()) return symbol_of(*variable->second);
  const auto routine = outline_.routine_numbers.find(name);
  if (routine == outline_.routine_numbers.end()) return std::nullopt;
  pointed_at_.insert(&outline_.routines[routine->second]);
  return Symbol{StateSpace::global, first_function + std::uint64_t{16} * routine->second};
}

// Code that has not been read yet may take an address too: `mov.u64 %rd1, f;`.
const std::set<const Routine*>& Variables::pointed_at() {
  if (std::exchange(searched_code_, true)) return pointed_at_;
  for (const std::string_view statement : split(source_.text(), ';')) {
    const std::size_t comma = statement.rfind(',');
    const Routine* routine = comma == syntax::none ? nullptr : outline_.find_routine(trim(statement.substr(comma + 1)));
    if (routine != nullptr) pointed_at_.insert(routine);
  }
  return pointed_at_;
}

std::uint64_t Variables::reserved_shared() {
  // No declaration stands at offset 0.
  return symbol_of({.name = "reserved shared memory", .space = StateSpace::shared, .type = Type{}, .dimensions = {256}})
      .address;
}

Symbol Variables::symbol_of(const Declaration& declaration) {
  if (!placed_.contains(declaration.offset)) {
    if (const std::optional<int> index = placed_[declaration.offset] = place(declaration))
      initialize(declaration, *index);
  }
  const std::optional<int> index = placed_[declaration.offset];
  if (!index) throw Shortfall{"the variable '" + variable_name(declaration.name) + "'"};
  return {variables_[*index].space, variables_[*index].address};
}

}  // namespace dogcat::ptx
