// partial_fences.hpp: the fences that order only some accesses: those of the async proxy, `fence.mbarrier_init`, and
// the `.sync_restrict` ones. No clock holds what they order.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "analysis/model/exploration/lane_state.hpp"

namespace dogcat::exploration {

struct Run;

[[nodiscard]] inline bool is_partial(const Operation& one) {
  return one.kind == OperationKind::fence && one.instruction->opcode == Opcode::asynchronous;
}

class PartialFences {
 public:
  explicit PartialFences(Run& run) : run_{run} {}

  void reset();
  // For a fence that has just joined the log.
  void add_proxy_fence(int id);
  // A release and an acquire have paired, and one of them is partial. A barrier has no `tail`.
  void synchronize(const Operation& head, const Moment& released, const Operation* tail, const Moment& acquired);

  // For an access of the generic proxy at `later`.
  [[nodiscard]] bool order(const Record& earlier, const Moment& later) const {
    return !releases_.empty() && earlier.history != nullptr && earlier.history->block >= 0 && connect(earlier, later);
  }
  // What proxy fences have shown to a bulk copy that the lane starts now.
  [[nodiscard]] int proxy_clock(int lane, const MemoryPlace& place);

 private:
  enum class Cover : std::uint8_t { inits, own_shared, shared, own_shared_to_async };
  struct Release {
    Cover cover = Cover::shared;
    Moment moment;
    std::vector<Moment> acquires;
  };

  [[nodiscard]] bool covers(const Release& release, int block) const;
  [[nodiscard]] bool connect(const Record& earlier, const Moment& later) const;
  [[nodiscard]] std::vector<Moment> shown_at(int block, const Moment& later, bool to_async) const;
  [[nodiscard]] bool serves(const Record& fence, const MemoryPlace& place) const;

  Run& run_;
  std::vector<int> proxy_fences_;
  std::vector<Release> releases_;
  std::map<std::tuple<int, std::uint32_t, Cover>, std::size_t> numbers_;
};

}  // namespace dogcat::exploration
