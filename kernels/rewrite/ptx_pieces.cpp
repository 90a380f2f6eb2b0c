#include "kernels/rewrite/ptx_pieces.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::rewrite {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view blanks = " \t\r\n";

bool in_identifier(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' || letter == '%';
}

std::size_t string_end(std::string_view text, std::size_t quote) {
  std::size_t end = quote + 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

std::string without_comments(std::string_view ptx) {
  std::string text{ptx};
  for (std::size_t at = 0; at < text.size();) {
    const bool to_line_end = ptx.substr(at).starts_with("//");
    if (!to_line_end && !ptx.substr(at).starts_with("/*")) {
      at = text[at] == '"' ? string_end(ptx, at) : at + 1;
      continue;
    }
    const std::size_t end = to_line_end ? ptx.find('\n', at) : std::min(ptx.find("*/", at + 2), ptx.size()) + 2;
    for (; at < std::min(end, text.size()); ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
  }
  std::replace(text.begin(), text.end(), '\r', ' ');
  return text;
}

std::vector<std::string> split_operands(std::string_view text) {
  std::vector<std::string> operands(trim(text).empty() ? 0 : 1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' || letter == '{' || letter == '['   ? 1
             : letter == ')' || letter == '}' || letter == ']' ? -1
                                                               : 0;
    if (letter == ',' && depth == 0) {
      operands.emplace_back();
    } else if (blanks.find(letter) == nowhere) {
      operands.back() += letter;
    }
  }
  return operands;
}

// A label is known in its own braces and in those inside them. An indirect branch may go anywhere.
void mark_back_jumps(std::vector<Piece>& body) {
  std::vector<int> parents{-1};
  std::vector<int> scopes;
  scopes.reserve(body.size());
  std::map<std::pair<int, std::string>, std::size_t> labels;
  int scope = 0;
  for (const Piece& piece : body) {
    if (piece.kind == Piece::Kind::open) parents.push_back(std::exchange(scope, static_cast<int>(parents.size())));
    if (piece.kind == Piece::Kind::close) scope = parents[scope];
    if (piece.kind == Piece::Kind::label) labels.emplace(std::pair{scope, piece.opcode}, scopes.size());
    scopes.push_back(scope);
  }
  for (std::size_t index = 0; index < body.size(); ++index) {
    Piece& piece = body[index];
    if (piece.kind != Piece::Kind::instruction || (piece.name() != "bra" && piece.name() != "brx")) continue;
    piece.jumps_back = true;
    for (scope = scopes[index]; scope >= 0 && piece.name() == "bra" && !piece.operands.empty();
         scope = parents[scope]) {
      const auto label = labels.find({scope, piece.operands.front()});
      if (label == labels.end()) continue;
      piece.jumps_back = label->second < index;
      break;
    }
  }
}

bool is_source_line(const Piece& piece) {
  return piece.opcode.starts_with(".loc") && !piece.opcode.starts_with(".local");
}

class Cutter {
 public:
  explicit Cutter(std::string_view ptx) : text_{without_comments(ptx)} {}

  std::vector<Item> items() {
    std::vector<Item> items;
    while (skip_blanks()) items.push_back(read_item());
    return items;
  }

 private:
  [[nodiscard]] std::string_view rest() const { return std::string_view{text_}.substr(at_); }

  std::string take(std::size_t length) {
    std::string taken{rest().substr(0, length)};
    line_ += static_cast<int>(std::count(taken.begin(), taken.end(), '\n'));
    at_ += taken.size();
    return taken;
  }

  bool skip_blanks() {
    take(rest().find_first_not_of(blanks));
    return at_ < text_.size();
  }

  [[nodiscard]] std::size_t length_to(std::string_view stops) const {
    std::size_t end = at_;
    while (end < text_.size() && stops.find(text_[end]) == nowhere)
      end = text_[end] == '"' ? string_end(text_, end) : end + 1;
    if (end == text_.size()) throw InputError{"the PTX ends within the statement of its line " + std::to_string(line_)};
    return end - at_;
  }

  [[nodiscard]] bool at_line_directive() const {
    constexpr auto words = std::to_array<std::string_view>({".version", ".target", ".address_size", ".file", ".loc"});
    return std::count(words.begin(), words.end(), rest().substr(0, rest().find_first_of(blanks))) > 0;
  }

  // The last name before a function's parameters, or before a variable's size and value.
  static std::string declared_name(std::string head, bool is_function) {
    if (const std::size_t attribute = head.find(".attribute"); attribute != nowhere) {
      head.erase(attribute, head.find(')', attribute) + 1 - attribute);
    }
    if (const std::size_t result = head.find('('); is_function && identifiers(head.substr(0, result)).empty()) {
      head.erase(0, head.find(')') + 1);
    }
    const std::vector<std::string> names = identifiers(head);
    return names.empty() ? "" : names.front();
  }

  Item read_item() {
    if (at_line_directive()) return {.head = take(rest().find('\n'))};
    if (rest().starts_with(".section")) return {.kind = Item::Kind::section, .head = take(length_to("}") + 1)};
    const std::string start{rest().substr(0, length_to(";{=("))};
    const auto says = [&](std::string_view word) { return start.find(word) != nowhere; };
    if (!says(".entry") && !says(".func")) {
      Item item{.kind = says(".pragma") ? Item::Kind::directive : Item::Kind::variable,
                .head = take(length_to(";") + 1)};
      item.name = declared_name(item.head, false);
      return item;
    }
    Item item{.kind = says(".entry") ? Item::Kind::kernel : Item::Kind::function, .head = take(length_to(";{"))};
    while (rest().starts_with(";") && trim(item.head).ends_with('"')) item.head += take(length_to("{"));  // a .pragma
    item.name = declared_name(item.head, true);
    item.has_body = take(1) == "{";
    for (int depth = item.has_body ? 1 : 0; depth > 0 && skip_blanks();) {
      Piece piece = read_piece();
      depth += piece.kind == Piece::Kind::open ? 1 : piece.kind == Piece::Kind::close ? -1 : 0;
      if (depth > 0 && !piece.opcode.empty() && !is_source_line(piece)) item.body.push_back(std::move(piece));
    }
    mark_back_jumps(item.body);
    return item;
  }

  std::string take_word() {
    const std::string_view text = rest();
    return take(std::find_if_not(text.begin(), text.end(), in_identifier) - text.begin());
  }

  Piece read_piece() {
    Piece piece{.line = line_};
    const char first = rest().front();
    if (first == '{' || first == '}' || first == '.') {
      piece.kind = first == '{' ? Piece::Kind::open : first == '}' ? Piece::Kind::close : Piece::Kind::directive;
      piece.opcode = take(first != '.' ? 1 : at_line_directive() ? rest().find('\n') : length_to(";") + 1);
      return piece;
    }
    if (first == '@') {
      take(1);
      if (skip_blanks() && rest().starts_with('!')) piece.guard = take(1);
      skip_blanks();
      piece.guard += take_word();
      skip_blanks();
    }
    piece.opcode = take_word();
    if (skip_blanks() && rest().starts_with(':')) {
      piece.kind = Piece::Kind::label;
      take(1);
      return piece;
    }
    while (rest().starts_with('.') || rest().starts_with("::")) {
      piece.opcode += take(rest().starts_with('.') ? 1 : 2);
      while (at_ < text_.size() && in_identifier(text_[at_]) && text_[at_] != '%') piece.opcode += text_[at_++];
      skip_blanks();
    }
    piece.operands = split_operands(take(length_to(";")));
    take(1);
    return piece;
  }

  std::string text_;
  std::size_t at_ = 0;
  int line_ = 1;
};

}  // namespace

bool Piece::has(std::string_view qualifier) const {
  const std::vector<std::string_view> words = split(opcode, '.');
  return std::any_of(words.begin() + 1, words.end(), [&](std::string_view word) {
    return word.starts_with(qualifier) && (word.size() == qualifier.size() || word[qualifier.size()] == ':');
  });
}

std::string Piece::text() const {
  if (kind == Kind::label) return opcode + ":\n";
  if (kind != Kind::instruction) return "\t" + opcode + "\n";
  return (guard.empty() ? "\t" : "\t@" + guard + " ") + opcode + " " + join(operands, ", ") + ";\n";
}

std::vector<Item> cut_into_items(std::string_view ptx) { return Cutter{ptx}.items(); }

std::string map_identifiers(std::string_view text, const std::function<std::string(const std::string&)>& change) {
  std::string mapped;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = text[at] == '"' ? string_end(text, at) : at + 1;
    const bool is_word = in_identifier(text[at]);
    while ((is_word || text[at] == '.') && end < text.size() && (in_identifier(text[end]) || text[end] == '.')) ++end;
    const std::string token{text.substr(at, end - at)};
    mapped += is_word && std::isdigit(static_cast<unsigned char>(text[at])) == 0 ? change(token) : token;
    at = end;
  }
  return mapped;
}

std::vector<std::string> identifiers(std::string_view text) {
  std::vector<std::string> names;
  static_cast<void>(map_identifiers(text, [&](const std::string& name) { return names.emplace_back(name); }));
  return names;
}

std::vector<std::string> parameter_names(const Item& kernel) {
  const std::size_t open = kernel.head.find('(');
  return open == nowhere ? std::vector<std::string>{}
                         : identifiers(kernel.head.substr(open, kernel.head.find(')', open) - open));
}

}  // namespace dogcat::rewrite
