#include "analysis/model/exploration/sources.hpp"

#include <algorithm>
#include <ranges>

#include "analysis/model/exploration/polling.hpp"
#include "analysis/model/exploration/window.hpp"
#include "analysis/model/tearing/mix.hpp"

namespace dogcat::exploration {
namespace {

constexpr double most_torn_values = 32;
constexpr std::size_t most_torn_sources = 5;
constexpr std::string_view some_torn_values = "racing accesses may tear, and only some torn values were followed";

class SourceFinder {
 public:
  SourceFinder(Run& run, int lane)
      : run_{run},
        access_{run.lanes[lane].progress.pending},
        history_{*access_.history},
        read_{.operation = access_.operation,
              .history = access_.history,
              .moment = run.lanes[lane].progress.now,
              .completion = access_.completion},
        floor_{floor_at(run, history_, read_.moment)} {
    ++read_.moment.epoch;
  }

  [[nodiscard]] const Record& read() const { return read_; }
  [[nodiscard]] const Floor& floor() const { return floor_; }
  // Coherence order is known as far back as the read can see.
  [[nodiscard]] bool sees_one_order() const {
    const History::State& state = history_.state;
    return run_.plan.takes_shortcuts && state.ordered_from >= 0 && floor_.index >= state.ordered_from;
  }

  [[nodiscard]] bool would_write(Value old) const {
    return access_.operation->updates() &&
           (access_.operation->instruction->arithmetic != Arithmetic::cas || old == access_.first.value);
  }

  // The latest first.
  [[nodiscard]] std::vector<int> consistent(bool only_latest = false) {
    std::vector<int> sources;
    const int first = sees_one_order() ? floor_.index : window().first_write();
    run_.budget.spend(history_.last() - first);
    for (int index = history_.last(); index >= first && (sources.empty() || !only_latest); --index) {
      if (allows(index)) sources.push_back(index);
    }
    return sources;
  }

  // If unordered writes of one value all come before the read, the first of them.
  [[nodiscard]] std::optional<int> agreeing_writes() const {
    if (sees_one_order() || access_.operation->updates() || !run_.plan.takes_shortcuts) return std::nullopt;
    for (int index = history_.last();; --index) {
      const Record& write = run_.write(history_, index);
      run_.budget.spend(1);
      if (!run_.precedes(write, read_.moment)) return std::nullopt;
      const bool agrees = write.written.value == value_of(history_.last());
      if (write.dominates || write.operation == nullptr) {
        if (agrees) return index;
        return run_.precedes(write, run_.write(history_, index + 1).moment) ? std::optional{index + 1} : std::nullopt;
      }
      if (!agrees) return std::nullopt;
    }
  }

  void add_torn_options(const std::vector<int>& sources, const std::vector<int>& declined, Decision& decision) {
    std::vector<Value> values;
    bool all_strong = true;
    for (const int index : sources) {
      const Record& write = run_.write(history_, index);
      values.push_back(write.written.value);
      all_strong &= write.operation == nullptr || run_.morally_strong(write, read_);
    }
    if (sources.size() < 2 || (all_strong && !history_.state.has_race) || !model::Mix{values}.tears()) return;
    run_.lessons.could_tear = true;
    if (!run_.plan.tears) return;
    if (sources.size() > most_torn_sources || !window().fits()) run_.lessons.gaps.insert(some_torn_values);
    const unsigned subsets = window().fits() ? 1U << std::min(sources.size(), most_torn_sources) : 0;
    for (unsigned subset = 3; subset < subsets; ++subset) {
      ReadOption option{.kind = ReadOption::Kind::torn};
      values.clear();
      for (unsigned rest = subset; rest != 0; rest &= rest - 1) {
        values.push_back(value_of(option.torn_sources.emplace_back(sources[std::countr_zero(rest)])));
      }
      const auto is_declined = [&](int index) { return std::ranges::count(declined, index) > 0; };
      if (std::ranges::all_of(option.torn_sources, is_declined) || !model::Mix{values}.tears()) continue;
      if (!axioms_allow(values.front(), option.torn_sources)) continue;
      for (const Value value : torn_values(values, run_.lessons.gaps)) {
        option.value = value;
        decision.untried.insert(decision.untried.begin(), option);
      }
    }
  }

 private:
  [[nodiscard]] Value value_of(int index) const { return run_.write(history_, index).written.value; }

  const Window& window() { return window_ ? *window_ : window_.emplace(run_, history_, &read_.moment); }

  bool axioms_allow(Value value, std::span<const int> sources) {
    read_.index = would_write(value) ? history_.last() + 1 : -1;
    return window().allows_read(read_, sources);
  }

  // In one known order, a read may take any write from its floor on; and two updates cannot share a source.
  bool allows(int index) {
    const bool is_latest = index == history_.last();
    if (sees_one_order() && (is_latest || !would_write(value_of(index)))) return true;
    if (sees_one_order()) {
      const Record& next = run_.write(history_, index + 1);
      const bool follows_source = index == floor_.index || run_.morally_strong(run_.write(history_, index), read_);
      if (next.source == index && run_.morally_strong(next, read_) && follows_source) return false;
    }
    if (is_latest && history_.state.read_latest && run_.plan.takes_shortcuts) return true;
    if (window().fits()) return axioms_allow(value_of(index), {&index, 1});
    run_.lessons.gaps.insert(too_many_unordered);
    return false;
  }

  Run& run_;
  const PendingAccess& access_;
  const History& history_;
  Record read_;
  Floor floor_;
  std::optional<Window> window_;
};

Sequels sequels_of_writes(Run& run, const Poll* poll, const History& history, const std::vector<int>& indices) {
  if (poll == nullptr) {
    return {{indices.begin(), indices.end()}};
  }
  std::vector<Tracked> values;
  values.reserve(indices.size());
  for (const int index : indices) values.push_back(run.write(history, index).written);
  return sequels_of(run, *poll, values);
}

// Fixed updates that are not ordered with the read could have come in other orders, and shown it any partial result.
// That changes nothing only if it polls until some are all done, and the rest come after those in any case.
void vary_updates_if_seen(Run& run, int lane, const Poll* poll) {
  const LaneState::Progress& progress = run.lanes[lane].progress;
  const History& history = *progress.pending.history;
  if ((history.state.fixed_updates & ~run.lessons.must_vary) == 0) return;
  const Floor floor = floor_at(run, history, progress.now);
  std::vector<int> latest_first;
  bool any_unordered = false;
  for (int index = history.last(); index >= floor.by_varied_reads; --index) {
    const Record& write = run.write(history, latest_first.emplace_back(index));
    const bool precedes = run.precedes(write, progress.now);
    any_unordered |= !precedes && write.fixed_origin() != 0;
    if (precedes && (write.dominates || write.operation == nullptr)) break;
  }
  if (!any_unordered) return;
  bool is_blind =
      poll != nullptr && !poll->access.operation->updates() &&
      (history.state.algebra.has_one_step() || (history.state.read_for_sign && run.point(lane).takes_only_sign));
  const auto sequels = (is_blind ? sequels_of_writes(run, poll, history, latest_first) : Sequels{}).next;
  const auto first_exit =
      std::find_if(sequels.rbegin(), sequels.rend(), [](const auto& one) { return one.has_value(); });
  const auto later = static_cast<int>(sequels.rend() - first_exit) - 1;
  for (int at = 0; at < later; ++at) {
    is_blind &= run.plan.skips_like_sources && (!sequels[at] || sequels[at] == *first_exit) &&
                run.write(history, latest_first[at]).seen_before >= latest_first[later];
  }
  // If its own update has passed by every value that would end the poll, an earlier place for it might not.
  const auto last_exit = std::ranges::find_if(sequels, [](const auto& one) { return one.has_value(); });
  is_blind &= last_exit == sequels.end() || latest_first[last_exit - sequels.begin()] >= floor.index;
  if (!is_blind) run.lessons.must_vary |= history.state.fixed_updates;
}

// Adds a write for each other value that a poll could come to see, in any round.
std::vector<int> with_other_values(Run& run, const History& history, int floor, std::vector<int> writes) {
  std::set<Value> values;
  for (const int index : writes) values.insert(run.write(history, index).written.value);
  const int first = history.state.always_ordered ? floor : 0;
  run.budget.spend((history.last() - first) / 4);
  for (int index = first; index <= history.last(); ++index) {
    if (values.insert(run.write(history, index).written.value).second) writes.push_back(index);
  }
  return writes;
}

// A write that an update can no longer take may still be read in a later round, or was in a round that is left out.
Sequels sequels_of_sources(Run& run, const Poll* poll, const History& history, int floor,
                           const std::vector<int>& sources) {
  const bool updates = poll != nullptr && poll->access.operation->updates();
  Sequels sequels =
      sequels_of_writes(run, poll, history, updates ? with_other_values(run, history, floor, sources) : sources);
  if (sequels.needs_rounds) run.lessons.keeps_rounds |= run.point(poll->lane).origin;
  sequels.next.resize(sources.size());
  return sequels;
}

void take_first(Run& run, Decision& decision) {
  std::vector<ReadOption>& options = decision.untried;
  decision.has_waited = options.empty();
  if (options.empty()) return;
  if (run.plan.staleness && options.size() > 1 && std::bernoulli_distribution{*run.plan.staleness}(run.random)) {
    std::swap(options.back(), options[run.random() % (options.size() - 1)]);
  }
  decision.taken = std::move(options.back());
  options.pop_back();
}

}  // namespace

ReadOption fixed_source(Run& run, int lane) {
  const History& history = *run.lanes[lane].progress.pending.history;
  if (!history.state.always_ordered) run.totals.contended |= run.point(lane).origin;
  if (history.state.read_latest || history.state.always_ordered) return {ReadOption::Kind::write, history.last()};
  const std::vector<int> latest = SourceFinder{run, lane}.consistent(true);
  run.totals.abandoned = latest.empty();
  return {ReadOption::Kind::write, latest.empty() ? 0 : latest.front()};
}

Decision decide_source(Run& run, int lane) {
  const LaneState& state = run.lanes[lane];
  const History& history = *state.progress.pending.history;
  SourceFinder finder{run, lane};
  run.lessons.must_vary |= finder.floor().relies_on | history.state.order_origins;
  const std::shared_ptr<const Poll> poll = capture_poll(run, lane);
  vary_updates_if_seen(run, lane, poll.get());

  const std::optional<int> agreeing = finder.agreeing_writes();
  const std::vector<int> sources = agreeing ? std::vector{history.last()} : finder.consistent();
  const Sequels after = sequels_of_sources(run, poll.get(), history, finder.floor().index, sources);
  if (after.last_poll != nullptr) return {.skip = Skip{poll, after.last_poll, finder.floor().index}};
  const auto& sequels = after.next;
  Decision decision{.may_poll_in_vain = std::ranges::count(sequels, std::optional<std::uint64_t>{}) > 0};
  for (std::size_t at = 0; at < sources.size(); ++at) {
    decision.may_write_in_vain |= !sequels[at] && finder.would_write(run.write(history, sources[at]).written.value);
  }
  if (poll != nullptr && run.plan.skips_like_sources && history.state.always_ordered &&
      !poll->access.operation->updates()) {
    const bool is_spin = decision.may_poll_in_vain || state.progress.polled_in_vain || run.point(lane).in_loop;
    if (is_spin) decision.poll = poll;
  }
  for (int at = static_cast<int>(sources.size()) - 1; at >= 0; --at) {
    if (!sequels[at] || std::ranges::count(state.declined, sources[at]) > 0) continue;
    bool has_like_before = false;
    for (int before = at + 1; decision.poll != nullptr && before < std::ssize(sources) && !has_like_before; ++before) {
      has_like_before = sequels[before] == sequels[at] && passes_on(run, finder.read(), sources[before], sources[at]);
    }
    if (has_like_before) continue;
    decision.offered.push_back(sources[at]);
    decision.untried.push_back(
        {agreeing ? ReadOption::Kind::any : ReadOption::Kind::write, agreeing.value_or(sources[at])});
  }
  // A later write may need a coherence order that only a source which is left out here allows.
  decision.may_wait = !history.state.always_ordered && decision.offered.size() < sources.size();
  // The thread may instead miss the value that would end its spin, and see only the last.
  decision.may_wait |= !sources.empty() && !sequels.front() && sources.front() == history.last();
  finder.add_torn_options(sources, state.declined, decision);
  take_first(run, decision);
  return decision;
}

void confirm_skips(Run& run) {
  for (const Decision& decision : run.decisions | std::views::take(run.totals.decisions)) {
    if (!decision.skip) continue;
    const Poll& poll = *decision.skip->from;
    const History& history = *poll.access.history;
    const std::vector<int> writes = with_other_values(run, history, decision.skip->floor, {});
    if (sequels_of_writes(run, &poll, history, writes).last_poll == nullptr)
      run.lessons.keeps_rounds |= run.code.code_of(poll.lane).points[poll.state.pc].origin;
  }
}

std::vector<int> futile_sources(Run& run, int lane) {
  SourceFinder finder{run, lane};
  const History& history = *run.lanes[lane].progress.pending.history;
  const std::vector<int> sources = finder.agreeing_writes() ? std::vector{history.last()} : finder.consistent();
  const auto sequels = sequels_of_writes(run, capture_poll(run, lane).get(), history, sources).next;
  std::vector<int> futile;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    if (!sequels[at]) futile.push_back(sources[at]);
  }
  return futile;
}

std::vector<Value> torn_values(std::vector<Value> whole, std::set<std::string_view>& gaps) {
  const model::Mix mix{std::move(whole)};
  if (mix.size() > most_torn_values) gaps.insert(some_torn_values);
  std::vector<Value> values = mix.size() > most_torn_values ? mix.samples() : mix.members();
  std::erase_if(values, [&](Value value) { return std::ranges::count(mix.sources(), value) > 0; });
  return values;
}

}  // namespace dogcat::exploration
