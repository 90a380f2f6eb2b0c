// mbarriers.hpp: the counts of mbarrier objects (§9.7.15.16).
//
// Arrivals commute, so they are only counted. What memory holds is the number of phases that have ended: the arrival
// that ends one writes it, with the releases of them all, and a wait is an ordinary read. That stands for every
// schedule only if each change belongs to one phase in all of them, so a change that need not is reported.
#pragma once

#include <map>
#include <vector>

#include "analysis/model/exploration/lane_state.hpp"
#include "analysis/model/exploration/trace.hpp"

namespace dogcat::exploration {

struct Run;

class Mbarriers {
 public:
  explicit Mbarriers(Run& run) : run_{run} {}

  void reset();
  [[nodiscard]] bool is_valid(const History& word) const { return objects_.contains(&word); }
  // Whether some of the bytes belong to a valid one.
  [[nodiscard]] bool holds_any(const History& bytes) const;
  // Whether every run has ended the phase by then. The number is a Record's.
  [[nodiscard]] bool has_ended(int phase, const Moment& later) const;
  // "`full` still awaits 1 arrival": why the current phase is open. Empty for any other memory.
  [[nodiscard]] std::string awaited(const History& word) const;

  // These act on the word of the lane's pending access, which must be valid, but for the first.
  void init(int lane, int count);
  void invalidate(const History& word) { objects_.erase(&word); }

  struct Change {
    int arrivals = 0;
    int dropped = 0;
    std::int64_t expected_bytes = 0;       // negative for bytes that have landed
    const Operation* releasing = nullptr;  // if the thread itself arrives, and not only its copies
    std::vector<int> copies;               // entries of Run::completions, which the end of the phase completes
  };
  // Returns the phase that it counted towards.
  int apply(int lane, const Change& change);
  // After a wait that has read `phases`, and returned true.
  void observe(int lane, int phases, const Operation& wait);

 private:
  struct Deed {
    Moment moment;
    const Instruction* instruction = nullptr;
    std::int64_t bytes = 0;
    bool is_of_copy = false;  // whose bytes may land before its thread's earlier arrivals and expectations
  };
  struct Phase {
    std::vector<Moment> changes;
    std::vector<Moment> arrivals;
    std::vector<Deed> extensions;  // expected bytes and copies that come with no arrival
    std::vector<Deed> landings;
    std::vector<Deed> waits;  // that returned true while it was the current one
    std::int64_t expected_bytes = 0;
    int own_copies = 0;  // entries of Run::completions, whose `known` are those that saw the phase end
    int peer_copies = 0;
    int follows = 0;
    bool awaits_copies = false;
    bool may_end_early = false;
  };
  struct Object {
    int expected = 0;
    int pending = 0;
    std::int64_t bytes = 0;
    int release_heads = -1;
    bool has_copies = false;
    bool has_peer_copies = false;
    std::vector<int> phases;  // the last is the current one
  };

  void begin_phase(Object& object);
  void report_ambiguity(const Deed& deed, const std::string& what);
  void require_previous_ended(const Object& object, const History& word, const Deed& deed, bool arrives);
  void require_settled(const Object& object, const History& word, const Moment& end);
  void end_phase(Object& object, History& word, Moment end);

  Run& run_;
  std::map<const History*, Object> objects_;
  std::vector<Phase> phases_;
};

[[nodiscard]] std::string name_mbarrier(const History& word);

}  // namespace dogcat::exploration
