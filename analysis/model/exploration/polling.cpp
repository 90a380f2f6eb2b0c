#include "analysis/model/exploration/polling.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/model/exploration/interpreter.hpp"

namespace dogcat::exploration {
namespace {

constexpr std::size_t most_known_sequels = 200'000;
constexpr std::uint64_t much_later = (std::uint64_t{1} << 61) + (1U << 30);  // for clocks of 32 bits too
constexpr int most_instructions_in_a_round = 2000;
constexpr std::size_t most_poll_states = 4096;  // a back-off has about a hundred for each value

PollState capture(const KernelCode& code, const PrivateState& own) {
  const CodePoint& point = code.points[own.pc];
  PollState state{own.pc, {}, own.time, digest_of_registers(point, own).add(own.time).value()};
  state.live.reserve(point.live.size());
  for (const int reg : point.live) state.live.push_back(own.registers[reg]);
  return state;
}

struct Round {
  std::optional<PollState> again;  // if it changed nothing, and came to poll once more
  std::uint64_t result = 0;        // equal for rounds that did the same, and left the thread the same
  const Operation* made = nullptr;
  bool wrote = false;
  bool has_fence = false;
  bool read_time = false;
};

class PollRehearsals {
 public:
  PollRehearsals(Run& run, const Poll& poll)
      : run_{run},
        lane_{poll.lane},
        code_{run.code.code_of(poll.lane)},
        poll_{poll.access},
        own_{run.rehearsal_state},
        first_{poll.state.digest} {
    own_.registers.resize(std::max(own_.registers.size(), code_.kernel->registers.size()));
    remember(poll.state);
  }

  std::uint64_t sequel(const Tracked& value) { return rehearse(states_.at(first_), value).result; }

  // Whether the thread, given this value for good, polls for good.
  bool is_futile(const Tracked& value) { return polls_for_good(states_.at(first_), value); }

  [[nodiscard]] bool writes_in_vain() const { return writes_in_vain_; }

  // Leaving failed rounds out is exact only if they leave no mark on what the thread does next.
  bool leave_no_mark(const std::vector<Tracked>& futile, const std::vector<Tracked>& others) {
    std::vector<std::optional<std::uint64_t>> expected(others.size());
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const PollState& state = *reached_[next];
      for (const Tracked& value : futile) {
        if (!polls_for_good(state, value)) return false;
      }
      for (std::size_t at = 0; at < others.size(); ++at) {
        const std::optional<std::uint64_t> way = way_out(state, others[at]);
        if (next == 0) expected[at] = way;
        if (!way || way != expected[at]) return false;
      }
    }
    return true;
  }

  // Once leave_no_mark() has shown all states to be alike: one that each of the values ends at once, but the first.
  std::shared_ptr<const PollState> last_poll(const std::vector<Tracked>& values) {
    if (writes_on_way_out_) return nullptr;
    const auto found = std::ranges::find_if(reached_, [&](const PollState* state) {
      return std::ranges::none_of(values,
                                  [&](const Tracked& value) { return rehearse(*state, value).again.has_value(); });
    });
    return found == reached_.begin() || found == reached_.end() ? nullptr : std::make_shared<const PollState>(**found);
  }

 private:
  void remember(const PollState& state) {
    const auto [entry, is_new] = states_.emplace(state.digest, state);
    if (is_new) reached_.push_back(&entry->second);
  }

  // A thread that sees a good value may read it again before it leaves, as in test-and-test-and-set.
  std::optional<std::uint64_t> way_out(const PollState& from, const Tracked& value) {
    bool acquires = false;
    for (Round round = rehearse(from, value); states_.size() < most_poll_states;
         round = rehearse(*round.again, value)) {
      acquires |= round.made->acquires();
      if (!round.again)
        return StateDigest{}
            .add(round.result)
            .add(acquires)
            .add(round.made->releases())
            .add(Value(round.made->kind))
            .value();
      // A fence between two such reads would acquire what the first has seen. After a failed round, that only adds to
      // the order of leaving at once.
      if (round.has_fence && from.digest == first_) break;
      writes_on_way_out_ |= round.wrote;
      remember(*round.again);
    }
    return std::nullopt;
  }

  bool polls_for_good(PollState state, const Tracked& value) {
    std::map<std::uint64_t, PollState> path;
    bool wrote = false;
    for (bool read_time = false; states_.size() + path.size() < most_poll_states;) {
      if (known_futile_.contains({state.digest, value.value})) break;
      if (!path.emplace(state.digest, state).second) {
        // A back-off changes its ways as time passes, but what it does at first and in the end tells whether it gives
        // up.
        if (!std::exchange(read_time, false) || state.time >= much_later) break;
        restore(state);
        own_.time += much_later;
        state = capture(code_, own_);
        continue;
      }
      Round round = rehearse(state, value);
      if (!round.again) return false;
      read_time |= round.read_time;
      wrote |= round.wrote;
      state = std::move(*round.again);
    }
    if (states_.size() + path.size() >= most_poll_states) return false;
    writes_in_vain_ |= wrote;
    for (const auto& [digest, reached] : path) known_futile_.emplace(digest, value.value);
    for (const auto& [digest, reached] : path) remember(reached);
    return true;
  }

  void restore(const PollState& state) { resume_at(code_, state, own_); }

  [[nodiscard]] bool polls_again(const PendingAccess& next) const {
    if (next.history == nullptr) return false;
    const Operation& one = *poll_.operation;
    const Operation& other = *next.operation;
    return other.reads() && one.strong == other.strong && one.scope == other.scope && one.bytes == other.bytes &&
           one.proxy == other.proxy && other.instruction->elements == 1;
  }

  Round rehearse(const PollState& from, const Tracked& value) {
    restore(from);
    Rehearsal rehearsal{.polled = poll_.history, .answer = value};
    Interpreter interpreter{run_, lane_, own_, &rehearsal};
    int count = 0;
    for (Flow flow = Flow::next; flow <= Flow::jump && count < most_instructions_in_a_round; ++count) {
      flow = interpreter.step();
    }
    run_.budget.spend(10 + count + std::ssize(from.live));

    std::optional<Value> written;
    if (const PendingAccess& made = rehearsal.answered; made.operation->updates()) {
      run_.totals.in_control |= (value.on | made.first.on | made.second.on).origins;
      written = updated_value(*made.operation->instruction, poll_.history->block >= 0, value.value, made.first.value,
                              made.second.value);
    }
    StateDigest result = digest_of_registers(code_.points[own_.pc], own_);
    result.add(rehearsal.fences.value()).add(written.has_value()).add(written.value_or(0));
    if (count == most_instructions_in_a_round) result.add(from.digest);
    Round round{.result = result.value(),
                .made = rehearsal.answered.operation,
                .wrote = written.has_value(),
                .has_fence = rehearsal.fences.value() != StateDigest{}.value(),
                .read_time = own_.read_time};
    if (written.value_or(value.value) == value.value && polls_again(rehearsal.stopped_at))
      round.again = capture(code_, own_);
    return round;
  }

  Run& run_;
  int lane_;
  const KernelCode& code_;
  const PendingAccess& poll_;
  PrivateState& own_;
  std::uint64_t first_ = 0;
  std::map<std::uint64_t, PollState> states_;  // all that failed rounds lead to
  std::vector<const PollState*> reached_;
  std::set<std::pair<std::uint64_t, Value>> known_futile_;
  bool writes_in_vain_ = false;
  bool writes_on_way_out_ = false;  // such a write can undo a racing one, and so is not to be skipped
};

Sequels rehearse_each(Run& run, const Poll& poll, const std::vector<Tracked>& values) {
  PollRehearsals rehearsals{run, poll};
  std::map<Value, bool> is_futile;
  std::vector<Tracked> futile;
  std::vector<Tracked> others;
  for (const Tracked& value : values) {
    const auto [known, is_new] = is_futile.emplace(value.value, false);
    if (is_new) known->second = rehearsals.is_futile(value);
    if (is_new) (known->second ? futile : others).push_back(value);
    run.totals.in_control |= known->second ? value.on.origins : 0;
  }
  const bool writes_in_vain = rehearsals.writes_in_vain();
  const bool may_leave_out = !futile.empty() && rehearsals.leave_no_mark(futile, others);
  Sequels sequels{.needs_rounds = writes_in_vain && !may_leave_out};
  if (may_leave_out && !poll.access.operation->updates()) sequels.last_poll = rehearsals.last_poll(others);
  sequels.next.reserve(values.size());
  for (const Tracked& value : values) {
    sequels.next.push_back(may_leave_out && is_futile[value.value] ? std::nullopt
                                                                   : std::optional{rehearsals.sequel(value)});
  }
  return sequels;
}

}  // namespace

void resume_at(const KernelCode& code, const PollState& state, PrivateState& own) {
  own.pc = state.pc;
  own.time = state.time;
  own.read_time = false;
  own.fork = nullptr;
  own.fork_origins = 0;
  const std::vector<int>& live = code.points[state.pc].live;
  for (std::size_t index = 0; index < live.size(); ++index) own.registers[live[index]] = state.live[index];
}

std::shared_ptr<const Poll> capture_poll(const Run& run, int lane) {
  const LaneState& state = run.lanes[lane];
  const PendingAccess& access = state.progress.pending;
  const KernelCode& code = run.code.code_of(lane);
  if (!run.plan.takes_shortcuts || !code.has_loops || access.operation->instruction->elements > 1 ||
      access.completion >= 0 || !run.point(lane).halves.empty() ||
      (run.plan.keeps_rounds & run.point(lane).origin) != 0)
    return nullptr;
  return std::make_shared<const Poll>(Poll{lane, access, capture(code, state.own), state.progress.local_digest});
}

Sequels sequels_of(Run& run, const Poll& poll, const std::vector<Tracked>& values) {
  StateDigest question;
  question.add(poll.lane).add(poll.state.digest).add(poll.local_digest);
  for (const Tracked& held : poll.state.live) question.add(held.on.origins).add(held.on.suspects);
  for (const Tracked& value : values) question.add(value.value).add(value.on.origins).add(value.on.suspects);
  run.budget.spend(4 + std::ssize(values) + std::ssize(poll.state.live) / 2);
  if (run.known_sequels.size() > most_known_sequels) run.known_sequels.clear();
  auto known = run.known_sequels.find(question.value());
  if (known == run.known_sequels.end()) {
    const Origins in_control = std::exchange(run.totals.in_control, 0);
    Sequels sequels = rehearse_each(run, poll, values);
    const Origins steering = std::exchange(run.totals.in_control, in_control);
    known = run.known_sequels.emplace(question.value(), std::pair{std::move(sequels), steering}).first;
  }
  run.totals.in_control |= known->second.second;
  return known->second.first;
}

bool passes_on(const Run& run, const Record& read, int earlier, int later) {
  const History& history = *read.history;
  const Record& first = run.write(history, earlier);
  const Record& second = run.write(history, later);
  if (run.morally_strong(first, read) && !run.morally_strong(second, read)) return false;
  if ((first.written.on.suspects & ~second.written.on.suspects) != 0) return false;
  if (first.release_heads < 0) return true;
  for (int index = later; index > earlier; --index) {
    if (!run.observes_source(run.write(history, index))) return false;
  }
  return true;
}

}  // namespace dogcat::exploration
