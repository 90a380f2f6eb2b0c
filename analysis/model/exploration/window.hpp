// window.hpp: puts the recent part of one history to the axioms.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// Asks that no write follows this one in coherence order, but those of threads that spin for good.
struct FinalWrite {
  const History* history = nullptr;
  int index = 0;
};

// The accesses since a write that parts them from all earlier ones, and which then counts as the initial write.
class Window {
 public:
  using ExtraOrder = std::function<bool(const Record& earlier, const Record& later)>;

  // `reader` is where a read is about to be made, if one is.
  Window(Run& run, const History& history, const Moment* reader = nullptr);

  [[nodiscard]] int first_write() const { return first_write_; }
  [[nodiscard]] const std::vector<const Record*>& accesses() const { return accesses_; }
  // Whether the axioms can hold so many accesses. The rest needs that.
  [[nodiscard]] bool fits() const;

  [[nodiscard]] bool allows_read(const Record& read, std::span<const int> sources) const;
  [[nodiscard]] bool allows(std::span<const FinalWrite> finals, const ExtraOrder& extra = {}) const;

 private:
  [[nodiscard]] bool is_consistent(const Record* added, std::span<const int> added_sources,
                                   std::span<const FinalWrite> finals, const ExtraOrder& extra) const;

  Run& run_;
  const History& history_;
  int first_write_ = 0;
  std::vector<const Record*> accesses_;
};

// The latest write that causality order puts before a point (§8.9.5). It means something only among the writes whose
// coherence order is known: none before it can be read there.
struct Floor {
  int index = 0;
  Origins relies_on = 0;  // fixed reads, without which it would be lower
  int by_varied_reads = 0;
};
[[nodiscard]] Floor floor_at(const Run& run, const History& history, const Moment& now);

// Coherence order can only be the order of execution.
[[nodiscard]] inline bool has_known_order(const Run& run, const History& history) {
  return history.state.always_ordered && !history.state.has_promise && run.late_edges.empty() &&
         run.plan.takes_shortcuts;
}

inline constexpr std::string_view too_many_unordered =
    "one location has over 125 accesses whose writes are in no set order, and only some orders were tried";

}  // namespace dogcat::exploration
