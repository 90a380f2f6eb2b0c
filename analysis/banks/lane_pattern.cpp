#include "analysis/banks/lane_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <limits>
#include <string>
#include <vector>

#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/scanner.hpp"
#include "litmus/workload/cpp_types.hpp"

namespace dogcat {
namespace {

constexpr std::size_t max_pattern_bytes = 1000;  // also bounds the depth of recursion
constexpr std::int64_t max_magnitude = std::numeric_limits<int>::max();

// C's binary operators, from the loosest to the tightest.
const std::vector<std::vector<std::string_view>>& operator_levels() {
  static const std::vector<std::vector<std::string_view>> levels{{"|"},        {"^"},      {"&"},
                                                                 {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
  return levels;
}

// Evaluates while it parses, once for each thread.
class Reader {
 public:
  Reader(std::string_view text, const PatternShape& shape, int thread) : text_{text}, shape_{shape}, thread_{thread} {
    if (text.size() > max_pattern_bytes) {
      throw InputError{"a pattern may have at most " + std::to_string(max_pattern_bytes) + " characters"};
    }
  }

  // "tile[a][b]", with any name or none, and perhaps a semicolon.
  std::vector<std::int64_t> subscripts() {
    position_ = text_.find('[');
    std::vector<std::int64_t> values;
    while (take("[")) {
      values.push_back(binary(0));
      if (!take("]")) fail("expected ']'");
    }
    while (take(";")) continue;
    if (position_ < text_.size()) fail("expected nothing after the subscripts");
    return values;
  }

  int subscripted_element() {
    const std::string_view name = trim(text_.substr(0, text_.find('[')));
    if (!std::ranges::all_of(name, syntax::is_word_character)) fail("expected one access, such as tile[y][x]");
    const std::vector<std::int64_t> indices = subscripts();
    const std::vector<int>& extents = shape_.array;
    if (indices.size() != std::max<std::size_t>(extents.size(), 1)) {
      throw InputError{fmt::format("the pattern '{}' has {} subscripts, and --array gives {} extents", text_,
                                   indices.size(), extents.size()),
                       "give the array as it is declared: --array 'float tile[32][33]'"};
    }
    std::int64_t element = 0;
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      if (indices[axis] < 0 || (!extents.empty() && indices[axis] >= extents[axis])) {
        fail("the subscript " + std::to_string(indices[axis]) + " is outside the array");
      }
      element = in_range((extents.empty() ? 0 : element * extents[axis]) + indices[axis]);
    }
    return static_cast<int>(element);
  }

  std::vector<std::optional<int>> list() {
    std::vector<std::optional<int>> items;
    do {
      items.push_back(item());
    } while (take(","));
    if (position_ < text_.size()) fail("expected an operator");
    return items;
  }

 private:
  std::optional<int> item() {
    const std::size_t start = position_;
    if (take("-") && at_end_of_item()) return std::nullopt;
    position_ = start;
    const std::int64_t index = binary(0);
    if (index < 0) fail("the index " + std::to_string(index) + " is negative");
    return static_cast<int>(index);
  }

  std::int64_t binary(std::size_t level) {
    if (level == operator_levels().size()) return unary();
    const auto& operators = operator_levels()[level];
    std::int64_t value = binary(level + 1);
    while (true) {
      const auto found = std::find_if(operators.begin(), operators.end(), [&](auto name) { return take(name); });
      if (found == operators.end()) return value;
      value = in_range(apply(found->front(), value, binary(level + 1)));
    }
  }

  std::int64_t unary() {
    if (take("-")) return -unary();
    if (take("~")) return ~unary();
    if (const std::optional<int> value = variable()) return *value;
    if (take("(")) {
      const std::int64_t value = binary(0);
      if (!take(")")) fail("expected ')'");
      return value;
    }
    const int base = take("0x") ? 16 : 10;
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), value, base);
    if (error == std::errc::result_out_of_range) fail("the number is too large");
    if (error != std::errc{}) fail("expected a number, lane, threadIdx, blockDim or '('");
    position_ = end - text_.data();
    if (!take("u")) take("U");
    return in_range(value);
  }

  std::optional<int> variable() {
    if (take("lane")) return thread_ % warp_lanes;
    if (take("tid")) return thread_;
    if (take("warpSize")) return warp_lanes;
    const Dim3 block = shape_.block.value_or(Dim3{warp_lanes, 1, 1});
    int below = 1;
    for (std::size_t axis = 0; axis < block.size(); below *= block[axis++]) {
      const std::string letter{"xyz"[axis]};
      const bool is_index = take("threadIdx." + letter) || take("t" + letter);
      if (!is_index && !take("blockDim." + letter)) continue;
      if (!shape_.block && (axis > 0 || !is_index)) {
        throw InputError{"the pattern '" + std::string{text_} + "' depends on the block's shape",
                         "give it: --block 32x8"};
      }
      return is_index ? thread_ / below % block[axis] : block[axis];
    }
    return std::nullopt;
  }

  [[nodiscard]] std::int64_t apply(char operation, std::int64_t left, std::int64_t right) const {
    if ((operation == '/' || operation == '%') && right == 0) fail("division by zero");
    if ((operation == '<' || operation == '>') && (right < 0 || right > 31)) fail("a shift must be by 0 to 31");
    switch (operation) {
      case '|': return left | right;
      case '^': return left ^ right;
      case '&': return left & right;
      case '<': return left << right;
      case '>': return left >> right;
      case '+': return left + right;
      case '-': return left - right;
      case '*': return left * right;
      case '/': return left / right;
      default: return left % right;
    }
  }

  [[nodiscard]] std::int64_t in_range(std::int64_t value) const {
    if (value > max_magnitude || value < -max_magnitude) fail("the value is too large");
    return value;
  }

  [[nodiscard]] bool at_end_of_item() const {
    const std::size_t next = text_.find_first_not_of(" \t", position_);
    return next == std::string_view::npos || text_[next] == ',';
  }

  bool take(std::string_view token) {
    while (position_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[position_])) != 0) ++position_;
    if (!text_.substr(position_).starts_with(token)) return false;
    position_ += token.size();
    return true;
  }

  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError{"in the pattern '" + std::string{text_} + "', at column " + std::to_string(position_ + 1) +
                         (thread_ == 0 ? "" : fmt::format(", for {} {}", shape_.block ? "thread" : "lane", thread_)) +
                         ": " + problem,
                     "give an expression such as 'lane % 8 * 33', with numbers for your constants, or a list of "
                     "indices such as '0,0,1,1'"};
  }

  std::string_view text_;
  const PatternShape& shape_;
  int thread_;
  std::size_t position_ = 0;
};

std::optional<int> element_of_thread(std::string_view text, const PatternShape& shape, int thread) {
  Reader reader{text, shape, thread};
  if (text.find('[') != std::string_view::npos) return reader.subscripted_element();
  auto items = reader.list();
  if (items.size() > warp_lanes) {
    throw InputError{"the pattern lists " + std::to_string(items.size()) + " indices, but a warp has 32 lanes"};
  }
  items.resize(warp_lanes, items.size() == 1 ? items.front() : std::nullopt);
  return items[thread % warp_lanes];
}

// Positive numbers with an 'x' or a comma between them; empty for any other text.
std::vector<int> read_extents(std::string_view text) {
  std::string list = lower_case(text);
  std::ranges::replace(list, 'x', ',');
  std::vector<int> extents;
  for (const std::string_view part : split(list, ',')) {
    const std::string_view digits = trim(part);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), extents.emplace_back());
    if (error != std::errc{} || end != digits.data() + digits.size() || extents.back() < 1) return {};
  }
  return extents;
}

}  // namespace

std::vector<LanePattern> parse_warp_patterns(std::string_view text, const PatternShape& shape) {
  const int threads = shape.block ? volume(*shape.block) : warp_lanes;
  std::vector<LanePattern> warps((threads + warp_lanes - 1) / warp_lanes);
  for (int thread = 0; thread < threads; ++thread) {
    warps[thread / warp_lanes][thread % warp_lanes] = element_of_thread(text, shape, thread);
  }
  std::erase(warps, LanePattern{});
  if (warps.empty()) throw InputError{"no lane takes part in the pattern '" + std::string{text} + "'"};
  return warps;
}

Dim3 parse_block_shape(std::string_view text) {
  std::string_view list = trim(text);
  const std::size_t open = list.find_first_of("({");
  const std::size_t close = list.find_last_of(")}");
  if (open < close && close != std::string_view::npos) list = list.substr(open + 1, close - open - 1);
  std::vector<int> extents = read_extents(list);
  const auto is_too_large = [](int extent) { return extent > limits::block_threads; };
  if (!extents.empty() && extents.size() <= 3 && std::ranges::none_of(extents, is_too_large)) {
    extents.resize(3, 1);
    const Dim3 block{extents[0], extents[1], extents[2]};
    if (!is_too_large(volume(block))) return block;
  }
  throw InputError{"--block cannot be '" + std::string{text} + "'",
                   "write 256, 32x8 or 8x8x4, with at most 1024 threads"};
}

std::vector<int> parse_array_shape(std::string_view text) {
  std::vector<int> extents = read_extents(text);
  if (text.find('[') != std::string_view::npos) {
    const PatternShape none;
    for (const std::int64_t extent : Reader{text, none, 0}.subscripts()) extents.push_back(static_cast<int>(extent));
  }
  if (extents.empty() || std::ranges::min(extents) < 1) {
    throw InputError{"--array cannot be '" + std::string{text} + "'", "write 32x33, or 'float tile[32][33]'"};
  }
  return extents;
}

int declared_element_bytes(std::string_view text) {
  const std::size_t open = text.find('[');
  std::vector<std::string_view> words = syntax::cpp_tokens(open == std::string_view::npos ? "" : text.substr(0, open));
  std::erase_if(words,
                [](std::string_view word) { return word == "__shared__" || word == "static" || word == "extern"; });
  if (words.size() < 2) return 4;
  const std::optional<CppType> type = cpp_type_named(std::span{words}.first(words.size() - 1));
  const int bytes = type ? type->element.bytes * type->elements : 0;
  if (!std::has_single_bit(static_cast<unsigned>(bytes)) || bytes > 16) {
    throw InputError{
        "--array: the size of an element of '" + std::string{text} + "' is not known, or not that of one access",
        "give the size in bits with --width"};
  }
  return bytes;
}

}  // namespace dogcat
