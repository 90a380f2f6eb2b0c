// cpp_spots.hpp: the spots at which a statement can be added to C++, and how it is written there.
#pragma once

#include "analysis/repair/cpp_outline.hpp"
#include "analysis/repair/medium.hpp"

namespace dogcat::repair {

struct CppSpot {
  enum class Kind : std::uint8_t {
    after,
    opening,  // first in a block, or before a body that has no braces
    split,    // between the reads and the write of an assignment
  };
  Kind kind = Kind::after;
  int document = 0;
  int statement = 0;
};

[[nodiscard]] std::vector<CppSpot> find_spots(const CppOutline& outline, int document, bool splits);

// `statement` has no semicolon. If `tidy`, it gets a line of its own where the code around it has; otherwise it ends a
// line, so that the next statement begins one.
[[nodiscard]] Rewrite write_at(const CppSpot& spot, const Document& document, const CppOutline& outline,
                               const std::string& statement, bool tidy);

}  // namespace dogcat::repair
