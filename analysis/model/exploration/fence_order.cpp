#include "analysis/model/exploration/fence_order.hpp"

#include <algorithm>
#include <bitset>
#include <unordered_map>

#include "analysis/model/exploration/conflicts.hpp"

namespace dogcat::exploration {
namespace {

constexpr int most_fences = 1024;
constexpr int most_fences_tried_in_every_order = 16;
constexpr std::string_view untried_fence_orders = "there are too many orders of `fence.sc` to try";

using FenceSet = std::bitset<most_fences>;
using FenceOrder = std::vector<FenceSet>;  // for each fence, those before it

// Where coherence order is known: whether the axioms forbid putting one access before another.
bool must_not_precede(const Run& run, const Record& one, const Record& other) {
  if (other.wrote() && other.index == one.source) return true;
  const int seen = one.wrote() ? one.index : run.observes_source(one) ? one.source : -1;
  if (other.torn_sources >= 0) return std::ranges::min(run.torn_sources[other.torn_sources]) < seen;
  return other.wrote() ? other.index <= seen : other.source >= 0 && other.source < seen;
}

bool is_plainly_final(const Run& run, const FinalWrite& final) {
  for (int index = final.index + 1; index <= final.history->last(); ++index) {
    if (!run.write(*final.history, index).in_final_spin) return false;
  }
  return true;
}

class FenceOrderSearch {
 public:
  FenceOrderSearch(Run& run, const Demands& demands, const std::vector<Window>& windows)
      : run_{run}, demands_{demands}, windows_{windows} {}

  // Empty if that cannot be told.
  std::optional<bool> run() {
    if (!gather_fences()) return std::nullopt;
    if (fences_.size() < 2) return true;
    forbid_from_accesses();
    FenceOrder order(fences_.size());
    for (int later = 0; later < size(); ++later) {
      for (int earlier = 0; earlier < size(); ++earlier) {
        const bool is_forced = forbidden_[earlier][later] && strong(earlier, later);
        order[later][earlier] =
            earlier != later && (is_forced || run_.precedes(*fences_[earlier], fences_[later]->moment));
      }
    }
    close(order);
    if (!allows(order)) return false;
    if (allows(completed(order))) return true;
    if (size() > most_fences_tried_in_every_order) return std::nullopt;
    return can_complete(order);
  }

 private:
  struct Surroundings {
    FenceSet before;
    FenceSet after;
  };

  [[nodiscard]] int size() const { return static_cast<int>(fences_.size()); }
  [[nodiscard]] bool strong(int one, int other) const { return run_.morally_strong(*fences_[one], *fences_[other]); }

  // A fence with no contended access before it can go first, and one with none after it last.
  bool gather_fences() {
    std::vector<const Record*> accesses;
    for (const History* history : run_.contended_histories) {
      for (const std::vector<int>* ids : {&history->writes, &history->reads}) {
        for (const int id : *ids) {
          if (run_.log[id].operation != nullptr) accesses.push_back(&run_.log[id]);
        }
      }
    }
    if (demands_.race)
      accesses.insert(accesses.end(), {&run_.log[demands_.race->first], &run_.log[demands_.race->second]});
    run_.budget.spend(std::ssize(accesses) * (1 + std::ssize(run_.sc_fences) / 2));
    for (const int id : run_.sc_fences) {
      const Record& fence = run_.log[id];
      if (std::ranges::any_of(accesses, [&](const Record* one) { return run_.precedes(*one, fence.moment); }) &&
          std::ranges::any_of(accesses, [&](const Record* one) { return run_.precedes(fence, one->moment); })) {
        fences_.push_back(&fence);
      }
    }
    return size() <= most_fences;
  }

  const Surroundings& around(const Record& access) {
    const auto [entry, is_new] = surroundings_.try_emplace(&access);
    for (int fence = 0; is_new && fence < size(); ++fence) {
      entry->second.before[fence] = run_.precedes(*fences_[fence], access.moment);
      entry->second.after[fence] = run_.precedes(access, fences_[fence]->moment);
    }
    return entry->second;
  }

  bool could_be_ordered(const Record& one, const Record& other) {
    run_.budget.spend(2);
    return &one != &other && !run_.precedes(one, other.moment) && !run_.precedes(other, one.moment) &&
           around(one).after.any() && around(other).before.any();
  }

  void forbid(const Record& one, const Record& other) {
    run_.budget.spend(size() / 2);
    for (int fence = 0; fence < size(); ++fence) {
      if (around(other).before[fence]) forbidden_[fence] |= around(one).after;
    }
  }

  void forbid_in_known_order(const History& history) {
    std::vector<int> ids = history.writes;
    ids.insert(ids.end(), history.reads.begin(), history.reads.end());
    std::erase_if(ids, [&](int id) { return run_.log[id].operation == nullptr || run_.log[id].failed_poll; });
    for (const int one : ids) {
      for (const int other : ids) {
        if (must_not_precede(run_, run_.log[one], run_.log[other]) &&
            could_be_ordered(run_.log[one], run_.log[other])) {
          forbid(run_.log[one], run_.log[other]);
        }
      }
      run_.budget.spend(std::ssize(ids) / 2);
    }
  }

  void forbid_by_axioms(const Window& window) {
    for (const Record* one : window.accesses()) {
      for (const Record* other : window.accesses()) {
        const auto through_them = [&](const Record& earlier, const Record& later) {
          return run_.precedes(earlier, one->moment) && run_.precedes(*other, later.moment);
        };
        if (could_be_ordered(*one, *other) && !window.allows(demands_.finals, through_them)) forbid(*one, *other);
      }
    }
  }

  void forbid_from_accesses() {
    forbidden_.resize(fences_.size());
    for (const History* history : run_.contended_histories) {
      if (has_known_order(run_, *history)) forbid_in_known_order(*history);
    }
    for (const Window& window : windows_) forbid_by_axioms(window);
    if (!demands_.race) return;
    const auto [first, second] = *demands_.race;
    for (const auto& [from, to] : {std::pair{first, second}, std::pair{second, first}}) {
      std::vector<int> carriers = observers_of(run_, run_.log[from]);
      carriers.push_back(from);
      for (const int carrier : carriers) {
        if (could_be_ordered(run_.log[carrier], run_.log[to])) forbid(run_.log[carrier], run_.log[to]);
      }
    }
  }

  void close(FenceOrder& order) const {
    run_.budget.spend(std::int64_t{size()} * size());
    for (int middle = 0; middle < size(); ++middle) {
      for (FenceSet& before : order) {
        if (before[middle]) before |= order[middle];
      }
    }
  }

  bool allows(const FenceOrder& order) {
    for (int fence = 0; fence < size(); ++fence) {
      if (order[fence][fence] || (order[fence] & forbidden_[fence]).any()) return false;
    }
    const auto by_fences = [&](const Record& earlier, const Record& later) {
      for (int fence = 0; fence < size(); ++fence) {
        if (around(later).before[fence] && (order[fence] & around(earlier).after).any()) return true;
      }
      return false;
    };
    return std::ranges::all_of(windows_,
                               [&](const Window& window) { return window.allows(demands_.finals, by_fences); });
  }

  // In a transitive order, a fence has more before it than any of those.
  [[nodiscard]] FenceOrder completed(const FenceOrder& order) const {
    std::vector<std::pair<std::size_t, int>> ranks;
    ranks.reserve(fences_.size());
    for (int fence = 0; fence < size(); ++fence) ranks.emplace_back(order[fence].count(), fence);
    FenceOrder total = order;
    for (const auto& later : ranks) {
      for (const auto& earlier : ranks) {
        if (earlier < later && strong(earlier.second, later.second)) total[later.second][earlier.second] = true;
      }
    }
    close(total);
    return total;
  }

  bool can_complete(const FenceOrder& order) {
    for (int one = 0; one < size(); ++one) {
      for (int other = 0; other < one; ++other) {
        if (!strong(one, other) || order[one][other] || order[other][one]) continue;
        return std::ranges::any_of(std::array{std::pair{other, one}, std::pair{one, other}}, [&](const auto& pair) {
          FenceOrder extended = order;
          extended[pair.second][pair.first] = true;
          close(extended);
          return allows(extended) && can_complete(extended);
        });
      }
    }
    return true;
  }

  Run& run_;
  const Demands& demands_;
  const std::vector<Window>& windows_;
  std::vector<const Record*> fences_;
  std::unordered_map<const Record*, Surroundings> surroundings_;
  FenceOrder forbidden_;  // for each fence, those that must not come before it
};

bool is_ordered_by_promise(Run& run, const std::pair<int, int>& race) {
  return std::ranges::any_of(std::array{race, std::pair{race.second, race.first}}, [&](const auto& pair) {
    if (run.precedes(run.log[pair.first], run.log[pair.second].moment)) return true;
    return std::ranges::any_of(observers_of(run, run.log[pair.first]), [&](int observer) {
      return observer != pair.second && run.precedes(run.log[observer], run.log[pair.second].moment);
    });
  });
}

}  // namespace

bool is_realizable(Run& run, const Demands& demands) {
  const auto is_final = [&](const FinalWrite& final) { return is_plainly_final(run, final); };
  const bool is_interleaving = run.totals.read_latest && std::ranges::all_of(demands.finals, is_final);
  if (is_interleaving && run.plan.takes_shortcuts && (!demands.race || run.sc_fences.size() < 2)) return true;
  if (demands.race && !run.promises.empty() && is_ordered_by_promise(run, *demands.race)) return false;

  for (const FinalWrite& final : demands.finals) {
    if ((has_known_order(run, *final.history) || !final.history->state.contended) && !is_final(final)) return false;
  }
  std::vector<Window> windows;
  for (const History* history : run.contended_histories) {
    if (has_known_order(run, *history)) continue;
    const bool is_asked = std::ranges::count(demands.finals, history, &FinalWrite::history) > 0;
    if (!is_asked && run.promises.empty() && run.sc_fences.size() < 2) continue;
    const Window& window = windows.emplace_back(run, *history);
    if (!window.fits()) run.lessons.gaps.insert(too_many_unordered);
    if (!window.fits() || !window.allows(demands.finals)) return false;
  }
  if (run.sc_fences.size() < 2) return true;
  const std::optional<bool> found = FenceOrderSearch{run, demands, windows}.run();
  if (!found) run.lessons.gaps.insert(untried_fence_orders);
  // It may be only the fixed reads that no order allows.
  if (found != true) run.lessons.must_vary |= run.totals.contended;
  if (found != true) run.lessons.needs_every_source |= run.totals.skipped_sources;
  return found == true;
}

}  // namespace dogcat::exploration
