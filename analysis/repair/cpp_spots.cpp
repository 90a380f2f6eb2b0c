#include "analysis/repair/cpp_spots.hpp"

#include <fmt/format.h>

#include "analysis/report/escape.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::repair {
namespace {

using Kind = CppStatement::Kind;

constexpr std::size_t most_quoted_code = 40;

// As `a[i] += a[j]` does.
bool reads_what_it_writes(const CppOutline& outline, const CppStatement& statement) {
  const int first = statement.head.first;
  const int assignment = statement.kind == Kind::simple ? outline.assignment_in(statement.head) : -1;
  if (assignment < 0 || !outline.is_name(first) || outline[first + 1] != "[") return false;
  for (int token = assignment + 1; token < statement.head.last; ++token) {
    if (outline[token] == outline[first]) return true;
  }
  return false;
}

// The `if` of which the statement is the whole body, if there is one.
const CppStatement* guard_of(const CppOutline& outline, const CppStatement& statement) {
  const std::vector<CppStatement>& all = outline.statements();
  int parent = statement.parent;
  if (all[parent].kind == Kind::block && all[parent].children == 1 && all[parent].parent >= 0)
    parent = all[parent].parent;
  return all[parent].kind == Kind::lone_if ? &all[parent] : nullptr;
}

class SpotWriter {
 public:
  SpotWriter(const CppSpot& spot, const Document& document, const CppOutline& outline, const std::string& added,
             bool tidy)
      : spot_{spot},
        document_{document},
        outline_{outline},
        statement_{outline.statements()[spot.statement]},
        added_{added},
        tidy_{tidy} {}

  Rewrite write() && {
    switch (spot_.kind) {
      case CppSpot::Kind::after: write_after(); break;
      case CppSpot::Kind::opening: write_opening(); break;
      case CppSpot::Kind::split: write_split();
    }
    return std::move(rewrite_);
  }

 private:
  // At one offset, what ends an inner statement comes first, and what begins one last.
  static int rank_at_end(const CppStatement& statement) { return -4 * statement.depth; }
  static int rank_at_start(const CppStatement& statement) { return 4 * statement.depth; }

  [[nodiscard]] std::size_t start(const CppStatement& statement) const {
    return outline_.begin(statement.tokens.first);
  }
  [[nodiscard]] std::size_t end(const CppStatement& statement) const { return outline_.end(statement.tokens.last - 1); }
  [[nodiscard]] std::string quoted(TokenRange range) const {
    return "`" + report::single_line(outline_.text(range), most_quoted_code) + "`";
  }

  void add(std::size_t offset, int rank, std::string text, std::size_t erased = 0) {
    rewrite_.patches.push_back({spot_.document, offset, rank, erased, std::move(text)});
  }

  void add_braces(const CppStatement& statement) {
    if (!statement.is_bare) return;
    add(start(statement), rank_at_start(statement), "{ ");
    add(end(statement), rank_at_end(statement) + 1, " }");
  }

  [[nodiscard]] bool ends_line(std::size_t offset) const {
    const std::size_t line_end = document_.end_of_line_at(offset);
    const std::string_view rest = trim(std::string_view{document_.text}.substr(offset, line_end - offset));
    return tidy_ && line_end < document_.text.size() && (rest.empty() || rest.starts_with("//"));
  }

  // Returns whether it got a line of its own, indented as the one at `model` is.
  bool add_behind(std::size_t offset, int rank, std::size_t model) {
    if (statement_.is_bare || !ends_line(offset)) {
      add(offset, rank, fmt::format(" {};{}", added_, tidy_ ? "" : "\n"));
      return false;
    }
    add(document_.end_of_line_at(offset), rank, document_.new_line_like(model) + added_ + ";");
    rewrite_.words = fmt::format("add `{}` after {}", added_, document_.place(offset));
    return true;
  }

  void write_after() {
    add_braces(statement_);
    if (add_behind(end(statement_), rank_at_end(statement_), start(statement_))) return;
    rewrite_.words =
        fmt::format("add `{}` after {} at {}{}", added_, quoted(statement_.tokens), document_.place(end(statement_)),
                    statement_.is_bare ? ", with braces around both" : "");
  }

  void write_opening() {
    if (statement_.is_bare) {
      add_braces(statement_);
      add(start(statement_), rank_at_start(statement_) + 1, added_ + (tidy_ ? "; " : ";\n"));
      rewrite_.words = fmt::format("add `{}` before {} at {}, with braces around both", added_,
                                   quoted(statement_.tokens), document_.place(start(statement_)));
      return;
    }
    const bool is_body = document_.is_excerpt && statement_.parent < 0 && statement_.tokens.first == 0;
    const int first = statement_.tokens.first + (is_body ? 0 : 1);
    const std::size_t offset = is_body ? 0 : outline_.end(statement_.tokens.first);
    if (add_behind(offset, rank_at_end(statement_) - 2, first < outline_.size() ? outline_.begin(first) : offset))
      return;
    rewrite_.words = fmt::format("add `{}` first in the braces at {}", added_, document_.place(offset));
  }

  void write_split() {
    const CppStatement* guard = guard_of(outline_, statement_);
    const CppStatement& host = guard != nullptr ? *guard : statement_;
    const TokenRange right{outline_.assignment_in(statement_.head) + 1, statement_.head.last};
    std::string name = tidy_ ? "value" : fmt::format("dogcat_value_{}", spot_.statement);
    if (tidy_ && document_.text.find(name) != std::string::npos) name += std::to_string(document_.line_at(start(host)));
    const std::string value = guard == nullptr
                                  ? std::string{outline_.text(right)}
                                  : fmt::format("({}) ? {} : 0", outline_.text(host.head), outline_.text(right));
    const std::string space = !tidy_ ? "\n"
                              : document_.begins_line(start(host)) && !host.is_bare
                                  ? document_.new_line_like(start(host))
                                  : " ";
    add_braces(host);
    add(start(host), rank_at_start(host) + 2,
        fmt::format("const auto {} = {};{}{};{}", name, value, space, added_, space));
    add(outline_.begin(right.first), 0, name, outline_.text(right).size());
    rewrite_.words = fmt::format("at {}, read {} first, and add `{}` before the write",
                                 document_.place(start(statement_)), quoted(right), added_);
  }

  const CppSpot& spot_;
  const Document& document_;
  const CppOutline& outline_;
  const CppStatement& statement_;
  const std::string& added_;
  bool tidy_;
  Rewrite rewrite_;
};

}  // namespace

std::vector<CppSpot> find_spots(const CppOutline& outline, int document, bool splits) {
  std::vector<CppSpot> spots;
  const std::vector<CppStatement>& all = outline.statements();
  for (int index = 0; index < std::ssize(all); ++index) {
    const CppStatement& statement = all[index];
    // An `else if` reads as one word, so it gets no braces.
    if (statement.is_bare && outline[statement.tokens.first] == "if" && outline[statement.tokens.first - 1] == "else")
      continue;
    const bool is_in_block = statement.parent >= 0 && all[statement.parent].kind == Kind::block;
    if (statement.kind == Kind::block || statement.is_bare) spots.push_back({CppSpot::Kind::opening, document, index});
    if (is_in_block || statement.is_bare) spots.push_back({CppSpot::Kind::after, document, index});
    if (splits && reads_what_it_writes(outline, statement)) spots.push_back({CppSpot::Kind::split, document, index});
  }
  return spots;
}

Rewrite write_at(const CppSpot& spot, const Document& document, const CppOutline& outline, const std::string& statement,
                 bool tidy) {
  return SpotWriter{spot, document, outline, statement, tidy}.write();
}

}  // namespace dogcat::repair
