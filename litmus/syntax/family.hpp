// family.hpp: a .litmus file as the set of tests that its parameters span. Members are named without being parsed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/syntax/parameters.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {

// A value for each of the family's parameters, and the spelling if `--set` chose one that is no parameter.
struct Member {
  std::vector<std::string> values;
  std::optional<Spelling> spelling;
  auto operator<=>(const Member&) const = default;
};

class Family {
 public:
  // A built-in family has a `suite`, which prefixes its names, and `file` then only labels its errors.
  Family(std::string_view bytes, std::string file, std::string suite = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& suite() const { return suite_; }
  [[nodiscard]] const std::vector<syntax::Parameter>& parameters() const { return sweep_.parameters; }

  // The default sweep, with the values of `settings` in place of the file's own.
  [[nodiscard]] std::vector<Member> members(const Settings& settings = {}) const;
  // The same with the values in parentheses.
  [[nodiscard]] std::vector<Member> all_members() const;
  // What `member` becomes under `settings`.
  [[nodiscard]] std::vector<Member> variations(const Member& member, const Settings& settings) const;
  [[nodiscard]] bool in_core(const Member& member) const;

  // Leaves out the suffix that a changed spelling adds, which only the test itself can tell.
  [[nodiscard]] std::string name_of(const Member& member) const;
  [[nodiscard]] std::vector<Test> instantiate(std::span<const Member> members) const;

 private:
  [[nodiscard]] Test instantiate(const Member& member, std::size_t& bytes_so_far) const;
  [[nodiscard]] std::vector<Member> combine(std::vector<std::vector<std::string>> values,
                                            const Settings& settings) const;
  [[nodiscard]] std::vector<std::optional<Spelling>> spellings(const Settings& settings) const;

  std::string file_;
  std::string suite_;
  std::string text_;
  syntax::Sweep sweep_;
  std::string name_;
};

// Sets the spelling as `--set spelling=` does: if it differs from the test's own, the name says so.
void respell(Test& test, Spelling spelling);

// The values of `--set spelling=`; none if it was not given. Throws InputError for an unknown one.
[[nodiscard]] std::vector<Spelling> spellings_in(const Settings& settings);

}  // namespace dogcat
