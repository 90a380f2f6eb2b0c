// pattern.hpp: which well-known piece of racing code a test is. Its instructions and its condition decide, never its
// name, so that a user's own table is read like a built-in one.
#pragma once

#include <cstdint>
#include <string>

#include "results/results.hpp"

namespace dogcat::report {

enum class PatternKind : std::uint8_t {
  other,
  whole_value,     // every access moves all of one value, in one aligned instruction
  split_value,     // some access moves a part of it
  read_of_atomic,  // one atomic lands on a value, and other threads read all of it
  split_atomic,    // atomics and reads of one value differ in size
  counter,         // each thread adds to one value, and the test asks whether all adds counted
  flag,            // one thread writes data and then a flag, and another reads them in the other order
  zero_add,        // nothing is written but an atomic add of zero
};

// What a flag's protocol lacks, or a counter's.
struct Flaws {
  bool plain = false;         // the flag is not volatile or atomic; an update is a load and a store
  bool narrow_scope = false;  // a scope leaves the other thread out
  bool no_release = false;
  bool no_acquire = false;

  [[nodiscard]] bool any() const { return plain || narrow_scope || no_release || no_acquire; }
  Flaws& operator|=(const Flaws& other);
};

struct Pattern {
  PatternKind kind = PatternKind::other;
  int bits = 0;              // of the value
  bool has_reads = false;    // and not only stores
  bool is_plain = false;     // some access is neither volatile nor atomic
  bool is_volatile = false;  // of a flag: some access to it is
  bool is_vector = false;
  bool is_promised = false;  // of a read of an atomic: PTX gives it the old value or the new one
  bool spins = false;        // on the flag
  bool in_one_block = true;
  bool spans_system = false;  // its threads are not all on one GPU
  Flaws flaws;
  // Of an add of zero: the location as outcomes name it, its value before, and "a float in global memory".
  std::string location;
  std::string initial;
  std::string place;
};

// From the result's source. `other` for C++, and for whatever is not exactly one of these.
[[nodiscard]] Pattern pattern_of(const TestResult& result);

}  // namespace dogcat::report
