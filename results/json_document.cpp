#include "results/json_document.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <nlohmann/json.hpp>

#include "litmus/support/error.hpp"

namespace dogcat::json {
namespace {

using Json = nlohmann::json;

// The value of "1.25e10" or "42.0" if it is a whole number that fits, found from the digits: a double would round.
std::optional<std::uint64_t> exact_whole_number(std::string_view spelling) {
  constexpr long max_digits = 20;
  const std::size_t exponent_at = spelling.find_first_of("eE");
  int exponent = 0;
  if (exponent_at != std::string_view::npos) {
    std::string_view rest = spelling.substr(exponent_at + 1);
    if (rest.starts_with('+')) rest.remove_prefix(1);
    if (std::from_chars(rest.data(), rest.data() + rest.size(), exponent).ec != std::errc{}) return std::nullopt;
  }
  std::string digits{spelling.substr(0, exponent_at)};
  long zeros = exponent;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    zeros -= static_cast<long>(digits.size() - point);
  }
  if (digits.find_first_not_of('0') == std::string::npos) return 0;
  for (; zeros < 0 && digits.ends_with('0'); ++zeros) digits.pop_back();
  if (zeros < 0 || zeros > max_digits) return std::nullopt;
  digits.append(static_cast<std::size_t>(zeros), '0');
  std::uint64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

// Short, and without the control characters that would act on a terminal.
std::string excerpt(std::string_view text, std::size_t limit = 60) {
  std::string shown{text.substr(0, limit)};
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return text.size() > limit ? shown + "..." : shown;
}

// The parser tells its handler no positions, so this iterator keeps note of how far it has read.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  const char** furthest;
  reference operator*() const { return *at; }
  Cursor& operator++() {
    *furthest = ++at;
    return *this;
  }
  bool operator==(const Cursor& other) const { return at == other.at; }
};

// The library's own builder, even with a callback, has rounded a number before it shows it and tells no positions.
class Builder {
 public:
  Builder(std::string_view text, const std::string& file, const StreamedArray& streamed)
      : text_{text}, file_{file}, streamed_{streamed}, furthest_{text.data()} {}

  const Json& build() {
    Json::sax_parse(Cursor{furthest_, &furthest_}, Cursor{text_.data() + text_.size(), &furthest_}, this);
    // The parser takes a zero byte for the end.
    if (furthest_ != text_.data() + text_.size()) fail("not valid JSON: a zero byte");
    return root_;
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& spelling) {
    const auto whole = exact_whole_number(spelling);
    return whole ? add(*whole) : add(value);
  }
  bool string(std::string& value) { return add(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) {
    const bool is_streamed = streamed_.visit && open_.size() == 1 && root_.is_object() && key_ == streamed_.key;
    open(Json::array());
    if (is_streamed) stream_ = open_.back();
    held_before_element_ = is_streamed ? held_ : held_before_element_;
    return true;
  }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(std::string& name) {
    if (open_.back()->contains(name)) fail("the key \"" + excerpt(name) + "\" appears twice in one object");
    key_ = name;
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) {
    if (furthest_ == text_.data() + text_.size() && !open_.empty()) {
      fail("the JSON ends too early", "the file was cut short: copy it again, or repeat the run");
    }
    const std::string_view message = error.what();
    const std::size_t detail = message.find(" - ");
    fail("not valid JSON: " + excerpt(message.substr(detail == std::string_view::npos ? 0 : detail + 3), 120),
         "result files are written by `dogcat run --json FILE`");
  }

 private:
  Json& insert(Json value) {
    if (++held_ > max_values_held) fail("more than " + std::to_string(max_values_held) + " values in one record");
    if (open_.empty()) return root_ = std::move(value);
    Json& parent = *open_.back();
    return parent.is_array() ? parent.emplace_back(std::move(value)) : parent[key_] = std::move(value);
  }
  bool add(Json value) {
    insert(std::move(value));
    return hand_over();
  }
  bool open(Json container) {
    if (open_.size() == max_depth) fail("nested more than " + std::to_string(max_depth) + " deep");
    open_.push_back(&insert(std::move(container)));
    return true;
  }
  bool close() {
    open_.pop_back();
    return hand_over();
  }
  bool hand_over() {
    if (open_.empty() || open_.back() != stream_) return true;
    const std::string place = file_ + ": " + std::string{streamed_.key} + "[" + std::to_string(handed_over_++) + "]";
    streamed_.visit(Node{stream_->back(), place});
    stream_->clear();
    held_ = held_before_element_;
    return true;
  }

  [[noreturn]] void fail(const std::string& problem, const std::string& hint = {}) const {
    const auto offset = static_cast<std::size_t>(std::max<std::ptrdiff_t>(furthest_ - text_.data() - 1, 0));
    const std::string_view before = text_.substr(0, offset);
    const std::size_t line_start = before.rfind('\n') + 1;
    const std::size_t shown_from = std::max(line_start, offset - std::min<std::size_t>(offset, 60));
    const std::string_view shown = text_.substr(shown_from, text_.find('\n', offset) - shown_from);
    throw InputError{file_ + ":" + std::to_string(std::count(before.begin(), before.end(), '\n') + 1) + ":" +
                         std::to_string(offset - line_start + 1) + ": error: " + problem + "\n  " +
                         excerpt(shown, 100) + "\n  " + std::string(offset - shown_from, ' ') + "^",
                     hint};
  }

  std::string_view text_;
  const std::string& file_;
  const StreamedArray& streamed_;
  const char* furthest_;
  Json root_;
  std::vector<Json*> open_;
  std::string key_;
  Json* stream_ = nullptr;
  std::size_t held_ = 0;
  std::size_t held_before_element_ = 0;
  std::size_t handed_over_ = 0;
};

}  // namespace

void parse(std::string_view text, const std::string& file, const std::function<void(const Node&)>& read,
           const StreamedArray& streamed) {
  Builder builder{text, file, streamed};
  const std::string place = file + ":";
  read(Node{builder.build(), place});
}

Node Node::operator[](std::string_view key) const {
  const auto found = find(key);
  if (!found) fail("\"" + std::string{key} + "\" is missing");
  return *found;
}

std::optional<Node> Node::find(std::string_view key) const {
  expect(value_->is_object(), "an object");
  const auto found = value_->find(key);
  if (found == value_->end() || found->is_null()) return std::nullopt;
  return Node{*found, this, found.key(), std::nullopt};
}

void Node::for_each_element(const std::function<void(const Node&)>& visit) const {
  expect(value_->is_array(), "an array");
  for (std::size_t index = 0; index < value_->size(); ++index) visit(Node{(*value_)[index], this, {}, index});
}

void Node::for_each_member(const std::function<void(const std::string&, const Node&)>& visit) const {
  expect(value_->is_object(), "an object");
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    visit(key, Node{value, this, key, std::nullopt});
  }
}

std::string Node::text() const {
  expect(value_->is_string(), "a string");
  return value_->get<std::string>();
}

bool Node::boolean() const {
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

std::uint64_t Node::count() const {
  expect(value_->is_number_unsigned(), "a whole number from 0 to 2^64-1");
  return value_->get<std::uint64_t>();
}

std::int64_t Node::integer() const {
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  expect(value_->is_number_unsigned() ? count() <= largest : value_->is_number_integer(), "a whole number");
  return value_->get<std::int64_t>();
}

double Node::number() const {
  expect(value_->is_number(), "a number");
  return value_->get<double>();
}

void Node::fail(const std::string& problem, const std::string& hint) const {
  const std::string where = place();
  throw InputError{where + (where.ends_with(':') ? " " : ": ") + problem, hint};
}

void Node::expect(bool holds, std::string_view wanted) const {
  if (holds) return;
  const std::string found = value_->is_structured() ? std::string{"an "} + value_->type_name() : value_->dump();
  fail("expected " + std::string{wanted} + ", found " + excerpt(found));
}

std::string Node::place() const {
  if (parent_ == nullptr) return std::string{key_};
  const std::string above = parent_->place();
  if (index_) return above + "[" + std::to_string(*index_) + "]";
  return above + (above.ends_with(':') ? " " : ".") + excerpt(key_);
}

}  // namespace dogcat::json
