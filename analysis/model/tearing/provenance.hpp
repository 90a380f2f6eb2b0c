// provenance.hpp: which bytes of memory an observed value is a copy of.
#pragma once

#include <vector>

#include "analysis/model/program.hpp"

namespace dogcat::model {

struct Span {
  int location = 0;
  int offset = 0;
  int bytes = 0;
  bool operator==(const Span&) const = default;
};

// Over all paths through the thread.
struct Provenance {
  std::vector<Span> spans;
  std::vector<Value> constants;  // values that it may hold without a load
  std::vector<int> loads;        // the sites that the spans come from
  bool computed = false;
};

[[nodiscard]] Provenance provenance_of(const Program& program, const Observable& observable);

}  // namespace dogcat::model
