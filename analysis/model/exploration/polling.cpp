#include "analysis/model/exploration/polling.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/model/exploration/interpreter.hpp"

namespace dogcat::exploration {
namespace {

constexpr int most_instructions_in_a_round = 2000;
constexpr std::size_t most_poll_states = 256;  // a back-off has a few dozen

// A thread about to poll.
struct PollState {
  int pc = 0;
  std::vector<Tracked> live;
  std::uint64_t time = 0;
  std::uint64_t digest = 0;
};

struct Round {
  std::optional<PollState> again;  // if it changed nothing, and came to poll once more
  std::uint64_t result = 0;        // equal for rounds that did the same, and left the thread the same
  bool read_time = false;
};

class PollRehearsals {
 public:
  PollRehearsals(Run& run, int lane)
      : run_{run},
        lane_{lane},
        code_{run.code.code_of(lane)},
        poll_{run.lanes[lane].progress.pending},
        own_{run.rehearsal_state} {
    own_.registers.resize(std::max(own_.registers.size(), code_.kernel->registers.size()));
    const PollState first = capture(run.lanes[lane].own);
    states_.emplace(first_ = first.digest, first);
  }

  // Whether the thread, given this value for good, polls for good.
  bool is_futile(const Tracked& value) { return polls_for_good(states_.at(first_), value); }

  // Leaving failed rounds out is exact only if they leave no mark on what the thread does next.
  bool leave_no_mark(const std::vector<Tracked>& futile, const std::vector<Tracked>& others) {
    std::set<std::uint64_t> checked;
    while (checked.size() < states_.size()) {
      const auto unchecked = std::ranges::find_if(states_, [&](auto& one) { return !checked.contains(one.first); });
      checked.insert(unchecked->first);
      for (const Tracked& value : futile) {
        if (!polls_for_good(unchecked->second, value)) return false;
      }
    }
    return std::ranges::all_of(others, [&](const Tracked& value) {
      const std::uint64_t expected = rehearse(states_.at(first_), value).result;
      return std::ranges::all_of(states_, [&](auto& one) { return rehearse(one.second, value).result == expected; });
    });
  }

 private:
  [[nodiscard]] PollState capture(const PrivateState& own) const {
    const CodePoint& point = code_.points[own.pc];
    PollState state{own.pc, {}, own.time, digest_of_registers(point, own).add(own.time).value()};
    state.live.reserve(point.live.size());
    for (const int reg : point.live) state.live.push_back(own.registers[reg]);
    return state;
  }

  bool polls_for_good(PollState state, const Tracked& value) {
    std::map<std::uint64_t, PollState> path;
    int clock_jumps = 0;
    for (bool read_time = false; states_.size() + path.size() < most_poll_states;) {
      if (known_futile_.contains({state.digest, value.value})) break;
      if (!path.emplace(state.digest, state).second) {
        PrivateState clock{.time = state.time, .read_time = std::exchange(read_time, false)};
        // Time has passed for good in a state that was reached this way before.
        if (state.time >> 60 != 0 || !let_time_pass(clock, clock_jumps)) break;
        restore(state);
        own_.time = clock.time;
        state = capture(own_);
        continue;
      }
      Round round = rehearse(state, value);
      if (!round.again) return false;
      read_time |= round.read_time;
      state = std::move(*round.again);
    }
    if (states_.size() + path.size() >= most_poll_states) return false;
    for (const auto& [digest, reached] : path) known_futile_.emplace(digest, value.value);
    states_.merge(path);
    return true;
  }

  void restore(const PollState& state) {
    own_.pc = state.pc;
    own_.time = state.time;
    own_.read_time = false;
    const std::vector<int>& live = code_.points[state.pc].live;
    for (std::size_t index = 0; index < live.size(); ++index) own_.registers[live[index]] = state.live[index];
  }

  [[nodiscard]] bool polls_again(const PendingAccess& next) const {
    if (next.history == nullptr) return false;
    const Operation& one = *poll_.operation;
    const Operation& other = *next.operation;
    return one.kind == other.kind && one.order == other.order && one.scope == other.scope && one.bytes == other.bytes &&
           one.proxy == other.proxy && other.instruction->elements == 1;
  }

  Round rehearse(const PollState& from, const Tracked& value) {
    restore(from);
    Rehearsal rehearsal{.answer = value};
    Interpreter interpreter{run_, lane_, own_, &rehearsal};
    int count = 0;
    for (Flow flow = Flow::next; flow <= Flow::jump && count < most_instructions_in_a_round; ++count) {
      flow = interpreter.step();
    }
    run_.budget.spend(10 + count + std::ssize(from.live));

    std::optional<Value> written;
    if (const PendingAccess& made = rehearsal.answered; made.operation->updates()) {
      run_.totals.in_control |= (value.on | made.first.on).origins;
      written = updated_value(*made.operation->instruction, poll_.history->block >= 0, value.value, made.first.value,
                              made.second.value);
    }
    StateDigest result = digest_of_registers(code_.points[own_.pc], own_);
    result.add(rehearsal.fences.value()).add(written.has_value()).add(written.value_or(0));
    if (count == most_instructions_in_a_round) result.add(from.digest);
    Round round{.result = result.value(), .read_time = own_.read_time};
    if (written.value_or(value.value) == value.value && polls_again(rehearsal.stopped_at)) round.again = capture(own_);
    return round;
  }

  Run& run_;
  int lane_;
  const KernelCode& code_;
  const PendingAccess& poll_;
  PrivateState& own_;
  std::uint64_t first_ = 0;
  std::map<std::uint64_t, PollState> states_;  // all that failed rounds lead to
  std::set<std::pair<std::uint64_t, Value>> known_futile_;
};

}  // namespace

std::vector<int> futile_polls(Run& run, int lane, const std::vector<int>& sources) {
  const PendingAccess& poll = run.lanes[lane].progress.pending;
  if (!run.plan.takes_shortcuts || !run.code.code_of(lane).has_loops || poll.operation->instruction->elements > 1) {
    return {};
  }
  PollRehearsals rehearsals{run, lane};
  std::map<Value, bool> is_futile;
  std::vector<Tracked> futile;
  std::vector<Tracked> others;
  std::vector<int> found;
  for (const int index : sources) {
    const Tracked& value = run.write(*poll.history, index).written;
    const auto [known, is_new] = is_futile.emplace(value.value, false);
    if (is_new) known->second = rehearsals.is_futile(value);
    if (is_new) (known->second ? futile : others).push_back(value);
    if (!known->second) continue;
    run.totals.in_control |= value.on.origins;
    found.push_back(index);
  }
  return found.empty() || rehearsals.leave_no_mark(futile, others) ? found : std::vector<int>{};
}

}  // namespace dogcat::exploration
