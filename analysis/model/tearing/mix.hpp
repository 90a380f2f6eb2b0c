// mix.hpp: a class of torn values, kept as the values whose bytes it draws on, since it may have 3^16 members.
#pragma once

#include <cstdint>
#include <vector>

#include "litmus/ir/value.hpp"

namespace dogcat::model {

// Every value that takes each byte from the same byte of some source, less those that a branch has ruled out.
class Mix {
 public:
  explicit Mix(std::vector<Value> sources);

  [[nodiscard]] const std::vector<Value>& sources() const { return sources_; }
  [[nodiscard]] bool has(Value value) const;
  [[nodiscard]] bool includes(const Mix& other) const;
  [[nodiscard]] double size() const;
  // Whether some member is none of the sources.
  [[nodiscard]] bool tears() const;

  // Every member; only for a small mix.
  [[nodiscard]] std::vector<Value> members() const;
  // A few members, torn ones first: among them the least, the greatest and the sources.
  [[nodiscard]] std::vector<Value> samples() const;

  [[nodiscard]] Mix without(Value value) const;
  [[nodiscard]] Mix slice(int offset, Type from, Type to) const;
  // This mix in the low bytes, and `high` from byte `offset` on.
  [[nodiscard]] Mix joined(const Mix& high, int offset) const;

 private:
  [[nodiscard]] bool supplies(Value value) const;
  [[nodiscard]] std::vector<std::uint8_t> choices(int byte) const;

  std::vector<Value> sources_;
  std::vector<Value> excluded_;
};

// A class of outcomes: one mix for each observable.
using Pattern = std::vector<Mix>;

[[nodiscard]] bool matches(const Pattern& pattern, const std::vector<Value>& values);
[[nodiscard]] bool includes(const Pattern& pattern, const Pattern& other);

}  // namespace dogcat::model
