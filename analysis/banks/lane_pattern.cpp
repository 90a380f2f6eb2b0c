#include "analysis/banks/lane_pattern.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <string>
#include <vector>

#include "litmus/support/error.hpp"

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

// Evaluates while it parses, once for each lane.
class Reader {
 public:
  Reader(std::string_view text, int lane) : text_{text}, lane_{lane} {}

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
    if (take("lane") || take("tid") || take("threadIdx.x")) return lane_;
    if (take("(")) {
      const std::int64_t value = binary(0);
      if (!take(")")) fail("expected ')'");
      return value;
    }
    const int base = take("0x") ? 16 : 10;
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), value, base);
    if (error == std::errc::result_out_of_range) fail("the number is too large");
    if (error != std::errc{}) fail("expected a number, 'lane' or '('");
    position_ = end - text_.data();
    return in_range(value);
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
                         (lane_ > 0 ? ", for lane " + std::to_string(lane_) : "") + ": " + problem,
                     "give an expression such as 'lane % 8 * 33', or a list of indices such as '0,0,1,1'"};
  }

  std::string_view text_;
  int lane_;
  std::size_t position_ = 0;
};

}  // namespace

LanePattern parse_lane_pattern(std::string_view text) {
  if (text.size() > max_pattern_bytes) {
    throw InputError{"a pattern may have at most " + std::to_string(max_pattern_bytes) + " characters"};
  }
  LanePattern pattern;
  for (int lane = 0; lane < warp_lanes; ++lane) {
    auto items = Reader{text, lane}.list();
    if (items.size() > warp_lanes) {
      throw InputError{"the pattern lists " + std::to_string(items.size()) + " indices, but a warp has 32 lanes"};
    }
    items.resize(warp_lanes, items.size() == 1 ? items.front() : std::nullopt);
    pattern[lane] = items[lane];
  }
  if (pattern == LanePattern{}) throw InputError{"no lane takes part in the pattern '" + std::string{text} + "'"};
  return pattern;
}

}  // namespace dogcat
