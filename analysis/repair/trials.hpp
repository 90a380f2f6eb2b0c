// trials.hpp: tries sets of remedies on a marked workload, which takes no compiler, and finds the least that will do.
#pragma once

#include <map>
#include <optional>

#include "analysis/repair/remedies.hpp"

namespace dogcat::repair {

enum class Goal : std::uint8_t {
  everything,  // no race, hang or fault, and no target outcome
  but_races,
};

[[nodiscard]] bool meets(Goal goal, const exploration::Exploration& found);

using Treatment = std::vector<const Remedy*>;

class Trials {
 public:
  // Each trial takes its steps from `steps_left`, and none is made once they are gone.
  Trials(const Workload& marked, exploration::Request request, Goal goal, std::int64_t& steps_left);

  // The part of `remedies` that suffices and can spare none, keeping to the earliest ones. Empty if all will not do.
  [[nodiscard]] std::optional<Treatment> least_of(Treatment remedies);
  // With a cheaper form of each remedy that has one and can do with it.
  [[nodiscard]] Treatment cheapened(Treatment treatment);

 private:
  struct Result {
    bool suffices = false;
    bool is_exhaustive = false;
    std::set<int> blocking;  // added barriers at which threads wait for good
  };

  const Result& trial(Treatment treatment);
  [[nodiscard]] bool suffices(const Treatment& treatment);
  [[nodiscard]] Treatment needed(const Treatment& given, bool given_is_new, std::span<const Remedy* const> more);
  [[nodiscard]] Treatment merged(Treatment treatment, const Treatment& pool);

  const Workload& marked_;
  exploration::Request request_;
  Goal goal_;
  std::int64_t& steps_left_;
  bool wants_proof_ = false;
  std::map<Treatment, Result> results_;
};

}  // namespace dogcat::repair
