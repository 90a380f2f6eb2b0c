// qualifiers.hpp: the words of a mnemonic, from which a reader takes those that it knows.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>

#include "litmus/syntax/statement.hpp"

namespace dogcat::syntax {

// Its complaints are thrown as a Refusal.
class Qualifiers {
 public:
  explicit Qualifiers(Scanner& scanner);

  [[nodiscard]] const std::string& base() const { return base_; }  // the first word, in lower case
  [[nodiscard]] Word whole() const { return whole_; }
  [[nodiscard]] std::size_t remaining() const { return words_.size(); }

  [[nodiscard]] bool has_prefixed(std::string_view prefix) const {
    return std::ranges::any_of(words_, [&](const Qualifier& word) { return word.lower.starts_with(prefix); });
  }

  // Removes the first qualifier that `meaning` knows, and returns what it means.
  template <typename Meaning>
  auto take_first(const Meaning& meaning) -> decltype(meaning(std::string{})) {
    for (auto word = words_.begin(); word != words_.end(); ++word) {
      if (auto meant = meaning(word->lower)) {
        taken_ = word->written;
        words_.erase(word);
        return meant;
      }
    }
    return std::nullopt;
  }

  // Likewise, where there may be only one.
  template <typename Meaning>
  auto take(const Meaning& meaning) -> decltype(meaning(std::string{})) {
    auto meant = take_first(meaning);
    if (const Word first = taken_; meant && take_first(meaning)) clash(first);
    return meant;
  }

  // These return the word as it is spelt in the list.
  std::optional<std::string> take_among(std::span<const std::string_view> choices);
  std::optional<std::string> take_one_of(std::initializer_list<std::string_view> choices) {
    return take_among(choices);
  }
  std::string require(std::initializer_list<std::string_view> choices);

  // Refuses any qualifier that is left.
  void finish() const;
  // About the qualifier last taken.
  [[noreturn]] void fail(const std::string& message, const std::string& hint) const;
  [[noreturn]] void lacks(std::span<const std::string_view> choices) const;
  [[noreturn]] void unknown_instruction() const;
  [[noreturn]] void not_supported() const;

 private:
  struct Qualifier {
    Word written;
    std::string lower;
  };

  [[noreturn]] void clash(const Word& first) const;

  Word name_;
  Word whole_;
  Word taken_;
  std::string base_;
  std::vector<Qualifier> words_;
};

// Picks a `compute`'s row of the instruction table by its types, and reads the modifiers that the row allows.
void read_calculation(Qualifiers& qualifiers, Statement& statement, bool compiled);
// `mbarrier`, `cp`, `griddepcontrol`, a fence that orders only some accesses, and `st` and `red` after their `.async`.
void read_asynchronous(Qualifiers& qualifiers, Statement& statement);

}  // namespace dogcat::syntax
