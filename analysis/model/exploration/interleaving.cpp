// interleaving.cpp: labels an outcome as sequential, by putting the contended accesses of its run in one order.
#include <algorithm>
#include <map>
#include <set>

#include "analysis/model/exploration/endings.hpp"

namespace dogcat::exploration {
namespace {

constexpr std::size_t most_accesses_ordered = 64;
constexpr std::size_t most_orders_tried = 500;

class InterleavingSearch {
 public:
  InterleavingSearch(Run& run, const Demands& demands) : run_{run} {
    for (const History* history : run.contended_histories) {
      for (const std::vector<int>* ids : {&history->writes, &history->reads}) {
        for (const int id : *ids) {
          const Record& record = run.log[id];
          if (!record.failed_poll) accesses_.push_back(&record);
        }
      }
      const auto final = std::ranges::find(demands.finals, history, &FinalWrite::history);
      last_[history] = final == demands.finals.end() ? -1 : final->index;
      if (final == demands.finals.end() && history->state.ordered_from >= 0) last_[history] = history->last();
      is_torn_ |= std::ranges::count(demands.finals, history, &FinalWrite::history) > 1;
    }
  }

  bool run() {
    if (is_torn_ || !run_.torn_sources.empty() || accesses_.size() > most_accesses_ordered) return false;
    return extend(std::vector<bool>(accesses_.size()), {});
  }

 private:
  using Contents = std::map<const History*, int>;

  [[nodiscard]] bool comes_first(const Record& other, const Record& access) const {
    return run_.precedes(other, access.moment) || (run_.code.tracks_time && run_.has_happened(other, access.moment));
  }

  [[nodiscard]] bool is_next(const std::vector<bool>& done, const Contents& contents, std::size_t index) const {
    const Record& access = *accesses_[index];
    const auto held = contents.find(access.history);
    const int current = held == contents.end() ? -1 : held->second;
    if (done[index] || (access.source >= 0 && access.source != current)) return false;
    // It took any of some writes that agree.
    if (!access.wrote() && access.source < 0 &&
        (current < 0 || run_.write(*access.history, current).written.value != access.read)) {
      return false;
    }
    if (access.wrote() && current >= 0 && current == last_.at(access.history)) return false;
    run_.budget.spend(1 + std::ssize(accesses_) / 8);
    for (std::size_t at = 0; at < accesses_.size(); ++at) {
      const Record& other = *accesses_[at];
      if (done[at] || at == index) continue;
      const bool is_start = other.operation == nullptr;
      if (is_start ? other.history == access.history && other.index == 0 : comes_first(other, access)) return false;
      if (access.wrote() && other.history == access.history && other.source == current && current >= 0) return false;
    }
    return true;
  }

  // A read that can be made may as well be made at once.
  bool extend(std::vector<bool> done, const Contents& contents) {
    for (bool moved = true; moved;) {
      moved = false;
      for (std::size_t index = 0; index < accesses_.size(); ++index) {
        if (!accesses_[index]->wrote() && is_next(done, contents, index)) moved = done[index] = true;
      }
    }
    if (std::ranges::count(done, false) == 0) return true;
    if (tried_.size() > most_orders_tried || !tried_.emplace(done, contents).second) return false;
    for (std::size_t index = 0; index < accesses_.size(); ++index) {
      const Record& write = *accesses_[index];
      if (!write.wrote() || !is_next(done, contents, index)) continue;
      Contents next = contents;
      next[write.history] = write.index;
      done[index] = true;
      if (extend(done, next)) return true;
      done[index] = false;
      if (write.index == 0) return false;
    }
    return false;
  }

  Run& run_;
  std::vector<const Record*> accesses_;
  Contents last_;
  bool is_torn_ = false;
  std::set<std::pair<std::vector<bool>, Contents>> tried_;
};

// An interleaving takes a packed atomic whole.
bool splits_a_packed_atomic(const Run& run) {
  std::map<int, int> low_writers;
  for (const Record& half : run.log) {
    if (half.operation == nullptr || half.source < 0 || !half.operation->instruction->updates() ||
        half.operation->bytes == half.operation->instruction->type.bytes) {
      continue;
    }
    const int writer = run.write(*half.history, half.source).lane();
    if (half.operation->element % 2 == 0) low_writers[half.lane()] = writer;
    if (low_writers[half.lane()] != writer) return true;
  }
  return false;
}

}  // namespace

bool has_interleaving(Run& run, const Demands& demands) {
  const auto is_latest = [](const FinalWrite& final) { return final.index == final.history->last(); };
  if (run.code.has_packed_atomics && splits_a_packed_atomic(run)) return false;
  if (run.totals.read_latest && std::ranges::all_of(demands.finals, is_latest)) return true;
  if (run.contended_histories.size() > most_accesses_ordered / 2) return false;
  return InterleavingSearch{run, demands}.run();
}

}  // namespace dogcat::exploration
