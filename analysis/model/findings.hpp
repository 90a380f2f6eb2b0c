// findings.hpp: all that the checker learns about one test.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analysis/model/program.hpp"
#include "analysis/model/tearing/mix.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::exploration {
struct Exploration;
}

namespace dogcat::model {

enum class Liveness : std::uint8_t { terminates, may_hang, unknown };

using WrittenValues = std::map<const PlacedOperation*, std::set<Value>>;

// Two sites, the lower first.
using Race = std::pair<int, int>;

// A read that a thread may repeat for good, although the write would end its spin: they are not morally strong.
struct BlindSpin {
  int read = 0;  // sites
  int write = 0;
  auto operator<=>(const BlindSpin&) const = default;
};

struct Findings {
  std::set<Outcome> sequential;
  std::set<Outcome> allowed;  // the sequential ones too
  std::set<Outcome> open;  // not among them, but only an apparent dependency, or a guess at the manual, rules them out
  std::set<Outcome> undefined;  // among them, but only by a use of copies, mbarriers or grids that the manual rules out
  std::vector<Pattern> torn;    // further allowed outcomes, in classes
  WrittenValues written;        // in executions without torn reads
  WrittenValues written_torn;   // in the others
  std::set<Race> races;
  bool saw_every_race = false;

  Liveness liveness = Liveness::unknown;
  std::vector<int> stuck;           // for may_hang: the sites at which threads spin or wait
  std::set<BlindSpin> blind_spins;  // `terminates` takes it that each write is seen in the end, even by these

  std::string silence;             // why the model says nothing about this test, if so
  std::string doubt;               // why it says nothing about some executions, if so
  bool past_limits = false;        // the test is too big for the checker, which has found little or nothing
  bool complete = true;            // no allowed outcome is missing
  bool decisive = true;            // none is that the condition counts
  bool over_approximate = false;   // a forbidden outcome may be among the allowed
  bool met_unusual_float = false;  // hardware may compute other bits
  std::vector<std::string> caveats;
  std::int64_t steps = 0;  // the work that the searches took
  // If that search gave the answer. Its races and hangs are there, and not in the lists above.
  std::shared_ptr<const exploration::Exploration> exploration;
};

enum class Depth : std::uint8_t {
  outcomes,    // enough to tell what is allowed
  everything,  // also which outcomes are sequential, races and liveness
};

class PastLimits : public InputError {
  using InputError::InputError;
};

// Throws PastLimits.
[[nodiscard]] Findings check(const Program& program, Depth depth = Depth::everything);
// By the enumeration alone, for a program that has its code.
[[nodiscard]] Findings enumerate_all(const Program& program, Depth depth, std::int64_t steps);

// The test names no type, array or hybrid, so its cells have no bytes to speak of.
[[nodiscard]] bool is_untyped(const Program& program);

[[nodiscard]] std::string to_string(Liveness liveness);

}  // namespace dogcat::model
