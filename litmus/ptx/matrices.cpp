#include "litmus/ptx/matrices.hpp"

#include <array>
#include <span>
#include <utility>

#include "litmus/syntax/qualifiers.hpp"

namespace dogcat::ptx {
namespace {

constexpr Type b16{TypeKind::bits, 2};
constexpr Type b32{TypeKind::bits, 4};
constexpr Type b64{TypeKind::bits, 8};
constexpr Type b128{TypeKind::bits, 16};
constexpr Type f16{TypeKind::half, 2};
constexpr Operand whole_warp{.constant = 0xFFFFFFFF};

std::optional<Type> matrix_element_named(const std::string& word) {
  using enum TypeKind;
  constexpr auto elements = std::to_array<std::pair<std::string_view, Type>>({{"f16", f16},
                                                                              {"bf16", {bfloat, 2}},
                                                                              {"tf32", {tf32, 4}},
                                                                              {"e4m3", {e4m3, 1}},
                                                                              {"e5m2", {e5m2, 1}},
                                                                              {"s8", {signed_int, 1}},
                                                                              {"u8", {unsigned_int, 1}},
                                                                              {"f32", {floating, 4}},
                                                                              {"s32", {signed_int, 4}}});
  for (const auto& [name, type] : elements) {
    if (name == word) return type;
  }
  return std::nullopt;
}

// A lane is one of a `group` of four, and has a `member`'s place in it. collective.hpp says which elements it holds.
class MatrixReader {
 public:
  MatrixReader(syntax::Scanner& scanner, const Names& names, Storage& storage)
      : scanner_{scanner}, names_{names}, storage_{storage}, words_{scanner} {}

  std::vector<Instruction> read() && {
    words_.require({"sync"});
    words_.require({"aligned"});
    if (words_.base() == "mma") {
      read_mma();
    } else if (words_.base() != "wmma") {
      read_rows(words_.base() == "ldmatrix");
    } else if (const std::string action = words_.require({"load", "store", "mma"}); action == "mma") {
      read_wmma_product();
    } else {
      read_wmma_access(action == "load");
    }
    words_.finish();
    return std::move(code_);
  }

 private:
  using Operands = std::vector<Operand>;

  Operand temporary(std::string_view name, Type type = b64) { return {.reg = storage_.implied_register(name, type)}; }
  static Operand number(int value) { return {.constant = static_cast<std::uint64_t>(std::int64_t{value})}; }

  Operand apply(Operand result, Arithmetic arithmetic, Operand left, Operand right) {
    code_.push_back({.opcode = Opcode::compute,
                     .type = b64,
                     .arithmetic = arithmetic,
                     .results = {result.reg},
                     .operands = {left, right}});
    return result;
  }

  // left * factor + term
  Operand scale(Operand result, Operand left, Operand factor, Operand term) {
    return apply(result, Arithmetic::add, apply(temporary("matrix_product"), Arithmetic::mul, left, factor), term);
  }

  Operand group() { return apply(temporary("matrix_group"), Arithmetic::div, {.special = Special::laneid}, number(4)); }
  Operand member() {
    return apply(temporary("matrix_member"), Arithmetic::bit_and, {.special = Special::laneid}, number(3));
  }

  Operand pack(Operand result, Type type, Operands parts) {
    code_.push_back({.opcode = Opcode::compute,
                     .type = type,
                     .function = Function::pack,
                     .results = {result.reg},
                     .operands = std::move(parts)});
    return result;
  }

  void unpack(std::span<const Operand> results, Type type, Operand whole) {
    Instruction parting{.opcode = Opcode::compute, .type = type, .function = Function::unpack, .operands = {whole}};
    for (const Operand& result : results) parting.results.push_back(result.reg);
    code_.push_back(std::move(parting));
  }

  Operand fragment(std::string_view name, std::span<const Operand> registers) {
    Operands parts{registers.begin(), registers.end()};
    parts.resize(4);
    return pack(temporary(name, b128), b128, std::move(parts));
  }

  void require_alignment(Operand bytes, const std::string& what) {
    Instruction test{.opcode = Opcode::compute, .type = b64, .function = Function::setp};
    test.modifiers.add(Modifier::ne);
    test.operands = {apply(temporary("matrix_product"), Arithmetic::bit_and, bytes, number(15)), {}};
    test.results = {temporary("matrix_misaligned", predicate_type).reg};
    code_.push_back(test);
    code_.push_back(
        {.opcode = Opcode::trap, .label = what + " is no multiple of 16 bytes", .guard = Guard{test.results[0]}});
  }

  void access(bool loads, Operand data, Type type, Operand address) {
    Instruction step{.opcode = loads ? Opcode::load : Opcode::store,
                     .type = type,
                     .address = {.location = -1, .reg = address.reg, .space = space_}};
    if (loads) step.results = {data.reg};
    if (!loads) step.operands = {data};
    code_.push_back(std::move(step));
  }

  // One register's elements, each at the address that `locate` works out from its place in the register.
  template <typename Locate>
  void access_elements(bool loads, Operand word, int bytes, const Locate& locate) {
    if (bytes == 4) {
      access(loads, word, b32, locate(0));
      return;
    }
    constexpr std::array<std::string_view, 4> names{"matrix_part0", "matrix_part1", "matrix_part2", "matrix_part3"};
    Operands parts;
    for (int index = 0; index < 4 / bytes; ++index) parts.push_back(temporary(names[index], b16));
    if (!loads) unpack(parts, b32, word);
    for (int index = 0; index < 4 / bytes; ++index) access(loads, parts[index], {TypeKind::bits, bytes}, locate(index));
    if (loads) pack(word, b32, std::move(parts));
  }

  void multiply(std::span<const Operand> results, Type type, Type factors, Operand a, Operand b, Operand c) {
    const bool sums_integers = type == Type{TypeKind::signed_int, 4} && !is_float(factors) && factors.bytes == 1;
    const bool sums_floats = (type == f16 || type.kind == TypeKind::floating) && is_narrow_float(factors);
    if (!sums_integers && !sums_floats) words_.not_supported();
    Instruction product{.opcode = Opcode::collective,
                        .type = type,
                        .source_type = factors,
                        .results = {c.reg},
                        .operands = {a, b, c, whole_warp},
                        .collective = Collective::matrix_product};
    // The order of the sum, and its rounding, are not specified.
    if (sums_floats) product.modifiers.add(Modifier::approx);
    code_.push_back(std::move(product));
    unpack(results, {TypeKind::bits, 4 * type.bytes}, c);
  }

  void separate() {
    if (std::exchange(started_, true)) scanner_.expect(",", "");
  }

  Operands read_registers(int count, bool are_results, Type type = b32) {
    separate();
    const bool braced = scanner_.accept("{");
    Operands registers;
    do {
      const syntax::Token token = read_token(scanner_, syntax::Dialect::compiled, "");
      if (token.negated) throw Shortfall{};
      registers.push_back(are_results ? Operand{.reg = names_.reg(token)} : names_.operand(token, type));
    } while (braced && std::ssize(registers) < count && scanner_.accept(","));
    if (std::ssize(registers) != count || (braced && !scanner_.accept("}"))) throw Shortfall{};
    return registers;
  }

  Operand read_pointer() {
    separate();
    if (!scanner_.accept("[") || !(scanner_.at_name() || scanner_.at("%"))) throw Shortfall{};
    const syntax::Token base = read_offset_token(scanner_, syntax::Dialect::compiled, "");
    if (!scanner_.accept("]")) throw Shortfall{};
    const Home home = names_.home(base);
    if (base.negated || home.is_parameter) throw Shortfall{};
    if (const auto space = words_.take_one_of({"global", "shared", "shared::cta"})) {
      space_ = space == "global" ? StateSpace::global : StateSpace::shared;
    }
    if (home.reg < 0) space_ = home.symbol.space;
    const Operand start = home.reg < 0 ? Operand{.constant = home.symbol.address} : Operand{.reg = home.reg};
    return apply(temporary("matrix_pointer"), Arithmetic::add, start, number(static_cast<int>(base.offset)));
  }

  Type read_type() {
    const std::optional<Type> type = words_.take_first(matrix_element_named);
    if (!type) words_.not_supported();
    return *type;
  }

  // Each eight lanes name the rows of a matrix of 8 by 8 halves.
  void read_rows(bool loads) {
    words_.require({"m8n8"});
    words_.require({"b16"});
    const int count = words_.require({"x1", "x2", "x4"}).back() - '0';
    const bool transposes = words_.take_one_of({"trans"}).has_value();
    Operands registers = loads ? read_registers(count, true) : Operands{};
    const Operand pointer = read_pointer();
    if (!loads) registers = read_registers(count, false);
    const Operand across = group();
    const Operand along = member();
    const Operand row = temporary("matrix_row");
    for (int matrix = 0; matrix < count; ++matrix) {
      access_elements(loads, registers[matrix], transposes ? 2 : 4, [&](int half) {
        scale(row, transposes ? along : across, number(transposes ? 2 : 1), number(8 * matrix + half));
        code_.push_back({.opcode = Opcode::collective,
                         .type = b64,
                         .results = {row.reg},
                         .operands = {pointer, row, number(31), whole_warp},
                         .collective = Collective::shuffle_index});
        require_alignment(row, "the address of a matrix's row");
        return scale(row, transposes ? across : along, number(transposes ? 2 : 4), row);
      });
    }
  }

  void read_mma() {
    const int depth = std::stoi(words_.require({"m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"}).substr(6));
    words_.require({"row"});
    words_.require({"col"});
    const Type type = read_type();
    const Type factors = read_type();
    const int row_bytes = depth * factors.bytes;
    if (read_type() != factors || read_type() != type || type.bytes < 2 || (row_bytes != 16 && row_bytes != 32))
      words_.not_supported();
    const Operands results = read_registers(type.bytes, true);
    const Operand a = fragment("matrix_a", read_registers(row_bytes / 8, false));
    const Operand b = fragment("matrix_b", read_registers(row_bytes / 16, false));
    multiply(results, type, factors, a, b, fragment("matrix_c", read_registers(type.bytes, false, word_of(type))));
  }

  // In which a constant is read.
  static Type word_of(Type element) { return element.kind == TypeKind::floating ? element : b32; }

  // Which lane holds which element of a `wmma` is not specified. Here it is as for two `mma` side by side, and the
  // registers that a fragment of f16 has to spare repeat the others.
  int read_wmma_depth() { return std::stoi(words_.require({"m16n16k16", "m16n16k8"}).substr(7)); }

  int words_of_factor(int depth, Type type) const {
    if (depth != (type.kind == TypeKind::tf32 ? 8 : 16) || (type.bytes == 4 && depth == 16)) words_.not_supported();
    return depth * type.bytes / 8;
  }

  void read_wmma_product() {
    const int depth = read_wmma_depth();
    for (int factor = 0; factor < 2; ++factor) {
      words_.take_first(
          [](const std::string& word) { return word == "row" || word == "col" ? std::optional{true} : std::nullopt; });
    }
    const Type type = read_type();
    const bool names_factors = words_.remaining() > 1;
    const Type factors = names_factors ? read_type() : f16;
    if ((names_factors && read_type() != factors) || read_type() != type || type.bytes < 2) words_.not_supported();
    const int used = words_of_factor(depth, factors);
    const Operands d = read_registers(2 * type.bytes, true);
    const Operands a = read_registers(factors == f16 ? 8 : used, false);
    const Operands b = read_registers(factors == f16 ? 8 : used, false);
    const Operands c = read_registers(2 * type.bytes, false, word_of(type));
    const auto half = [](const Operands& registers, std::size_t which, std::size_t size) {
      return std::span{registers}.subspan(which * size, size);
    };
    const Operand left = fragment("matrix_a", half(a, 0, used));
    const std::array right{fragment("matrix_b", half(b, 0, used / 2)), fragment("matrix_b1", half(b, 1, used / 2))};
    const std::array sums{fragment("matrix_c", half(c, 0, type.bytes)), fragment("matrix_c1", half(c, 1, type.bytes))};
    for (int side = 0; side < 2; ++side)
      multiply(half(d, side, type.bytes), type, factors, left, right[side], sums[side]);
  }

  void read_wmma_access(bool loads) {
    const std::string matrix = loads ? words_.require({"a", "b", "c"}) : words_.require({"d"});
    const bool is_sum = matrix >= "c";
    const int depth = read_wmma_depth();
    const Type type = read_type();
    if (is_sum && type.bytes < 2) words_.not_supported();
    // A group lies across the rows of A and of a sum, and across the columns of B.
    const bool groups_lie_apart = (words_.require({"row", "col"}) == "row") != (matrix == "b");
    const int used = is_sum ? 2 * type.bytes : words_of_factor(depth, type);
    const int count = !is_sum && type == f16 ? 8 : used;
    Operands registers = loads ? read_registers(count, true) : Operands{};
    const Operand pointer = read_pointer();
    if (!loads) registers = read_registers(count, false, word_of(type));
    const Operand elements =
        scanner_.at(",") ? read_registers(1, false).front() : number(groups_lie_apart && !is_sum ? depth : 16);
    const Operand stride = apply(temporary("matrix_stride"), Arithmetic::mul, elements, number(type.bytes));
    require_alignment(pointer, "the address of a matrix");
    require_alignment(stride, "the stride of a matrix");

    const Operand across = groups_lie_apart ? stride : number(type.bytes);
    const Operand along = groups_lie_apart ? number(type.bytes) : stride;
    const int in_word = 4 / type.bytes;
    const Operand address = temporary("matrix_row");
    scale(pointer, group(), across, pointer);
    scale(pointer, apply(address, Arithmetic::mul, member(), number(is_sum ? 2 : in_word)), along, pointer);
    for (int word = 0; word < used; ++word) {
      access_elements(loads, registers[word], type.bytes, [&](int part) {
        const int element = word * in_word + part;
        const int eights = is_sum ? element / 2 % 2 : matrix == "a" ? word % 2 : word / (used / 2);
        const int steps = is_sum ? element / 4 * 8 + element % 2
                                 : 4 * in_word * (matrix == "a" ? word / 2 : word % (used / 2)) + part;
        return scale(address, along, number(steps), scale(address, across, number(8 * eights), pointer));
      });
    }
    for (int word = used; word < count; ++word) {
      code_.push_back({.opcode = Opcode::move,
                       .type = b32,
                       .results = {registers[word].reg},
                       .operands = {registers[word - used]}});
    }
    // Like the others, it waits for the whole warp.
    code_.push_back({.opcode = Opcode::collective,
                     .type = b32,
                     .results = {address.reg},
                     .operands = {{}, {}, number(31), whole_warp},
                     .collective = Collective::shuffle_index});
  }

  syntax::Scanner& scanner_;
  const Names& names_;
  Storage& storage_;
  syntax::Qualifiers words_;
  StateSpace space_ = StateSpace::generic;
  bool started_ = false;
  std::vector<Instruction> code_;
};

}  // namespace

bool is_matrix_instruction(std::string_view first_word) {
  return first_word == "ldmatrix" || first_word == "stmatrix" || first_word == "mma" || first_word == "wmma";
}

std::vector<Instruction> read_matrix_instruction(syntax::Scanner& scanner, const Names& names, Storage& storage) {
  return MatrixReader{scanner, names, storage}.read();
}

}  // namespace dogcat::ptx
