// source_lines.hpp: follows the `.loc` directives of a function.
#pragma once

#include "litmus/ptx/outline.hpp"

namespace dogcat::ptx {

class SourceLines {
 public:
  SourceLines(const Outline& outline, const PtxRequest& request) : outline_{outline}, request_{request} {}

  void follow(const LineMark& mark);
  // Null until there has been one.
  [[nodiscard]] const std::shared_ptr<const SourceLine>& current() const { return current_; }

 private:
  using Place = LineMark::Place;
  struct Stack {
    std::shared_ptr<const SourceLine> top;
    int depth = 0;
  };

  [[nodiscard]] Stack on_top_of(const Stack& callers, const Place& place) const;

  const Outline& outline_;
  const PtxRequest& request_;
  std::map<Place, Stack> latest_;
  std::shared_ptr<const SourceLine> current_;
};

}  // namespace dogcat::ptx
