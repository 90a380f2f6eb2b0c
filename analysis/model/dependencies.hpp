// dependencies.hpp: dependencies that are only apparent.
//
// The enumeration counts every dependency that the text of a test shows. §8.10.4 lets an implementation reason one
// away, as a compiler does for `xor r1, r0, r0` or a store on both sides of a branch. What only such a dependency rules
// out is found by guessing the read's value before it has a source.
#pragma once

#include <set>

#include "analysis/model/findings.hpp"

namespace dogcat::model {

struct Guesses {
  std::set<int> sites;                  // reads on which a write seems to depend, yet is made whatever they return
  std::vector<std::set<Value>> values;  // for each cell, what it holds in some allowed execution
};

// Errs towards more sites: a read's values are sampled.
[[nodiscard]] Guesses find_apparent_dependencies(const Program& program, const WrittenValues& written);

}  // namespace dogcat::model
