// mbarriers.hpp: the counts of mbarrier objects (§9.7.15.16).
//
// Arrivals commute, so they are only counted. What memory holds is the number of phases that have ended: the arrival
// that ends one writes it, with the releases of them all, and a wait is an ordinary read.
#pragma once

#include <map>
#include <vector>

#include "analysis/model/exploration/lane_state.hpp"

namespace dogcat::exploration {

struct Run;

class Mbarriers {
 public:
  explicit Mbarriers(Run& run) : run_{run} {}

  void reset() { objects_.clear(); }
  [[nodiscard]] bool is_valid(const History& word) const { return objects_.contains(&word); }
  void init(const History& word, int count);
  void invalidate(const History& word) { objects_.erase(&word); }

  // These act on the word of the lane's pending access, which must be valid.
  struct Change {
    int arrivals = 0;
    int dropped = 0;
    std::int64_t expected_bytes = 0;  // negative for bytes that have landed
    bool releases = false;            // the thread itself arrives, and not only its copies
    std::vector<int> copies;          // entries of Run::completions, which the end of the phase completes
  };
  // Returns the phase that it counted towards.
  int apply(int lane, const Change& change);
  // After a wait that has read `phases`.
  void observe(int lane, int phases, bool acquires);

 private:
  struct Phase {
    std::vector<Moment> arrivals;
    std::vector<Moment> observers;
    int completion = 0;
    int follows = 0;
  };
  struct Object {
    int expected = 0;
    int pending = 0;
    std::int64_t bytes = 0;
    int release_heads = -1;
    std::vector<Phase> phases;  // the last is the current one
  };

  void begin_phase(Object& object);
  void require_previous_ended(const Object& object, const Moment& now);

  Run& run_;
  std::map<const History*, Object> objects_;
};

}  // namespace dogcat::exploration
