#include "analysis/model/search/candidate.hpp"

#include <algorithm>

#include "litmus/ir/evaluator.hpp"

namespace dogcat::model {
namespace {

// Rounds of a loop that touch no memory count against this, not against the loop bound.
constexpr int most_loop_visits = 1024;

Fork need_exact(int value, Value compared = 0) {
  return {.kind = Fork::Kind::exact_value, .value = value, .compared = compared};
}

// Runs one thread: the evaluator's machine, whose words are numbers in the dataflow.
class Runner {
 public:
  using Word = int;

  Runner(Candidate& candidate, int thread, int loop_bound, std::optional<Fork>& fork)
      : candidate_{candidate},
        program_{*candidate.execution.program},
        values_{candidate.values},
        state_{candidate.threads[thread]},
        thread_{thread},
        loop_bound_{loop_bound},
        fork_{fork} {}

  // Whether it moved. It stops before a branch or a loop head, so that values are worked out first.
  bool run() {
    bool moved = false;
    while (state_.progress == Progress::running && !(moved && needs_values(site())) && step()) moved = true;
    return moved;
  }

  int read(const Operand& source, Type as) {
    if (!source.is_register()) return values_.constant(source.constant & all_ones(as.bytes));
    const Type held = program_.register_type(thread_, source.reg);
    return values_.slice(reg(source.reg), held.bytes, 0, held, as);
  }

  void write(int result, int value, Type from) {
    reg(result) = values_.slice(value, from.bytes, 0, from, program_.register_type(thread_, result));
  }

  int slice(int value, int width, int offset, Type part) { return values_.slice(value, width, offset, part, part); }
  int join(int low, int high, int offset) { return values_.join(low, high, offset); }
  int compute(const Instruction& instruction, std::span<const int> operands, int result) {
    return values_.compute(instruction, operands, result);
  }

  std::optional<bool> decide(Relation relation, Type type, const Operand& one, const Operand& another) {
    const std::optional<Value> left = exact_operand(one, type);
    const std::optional<Value> right = exact_operand(another, type);
    if (left && right) return compare(relation, type, *left, *right);
    if (!fork_ || (!left && !right)) return std::nullopt;

    // A test for equality splits a class of torn values in two, without listing it.
    const Value other = left ? *left : *right;
    fork_->compared = other;
    const int width = program_.register_type(thread_, (left ? another : one).reg).bytes;
    if (width != type.bytes || (relation != Relation::eq && relation != Relation::ne)) return std::nullopt;
    fork_->kind = Fork::Kind::equals;
    if (values_.mix(fork_->value).has(other)) return std::nullopt;
    fork_.reset();
    return relation == Relation::ne;
  }

  std::optional<int> perform(const PlacedOperation& operation, int first, int second) {
    const int event = add_event(operation);
    const int old = operation.reads() ? open_read(event, operation) : -1;
    if (!operation.writes()) return old;
    candidate_.open_writes.push_back({event, old, first, second});
    const Region& region = program_.regions[program_.region_of(operation)];
    if (!region.unread || !region.ordered_writes) candidate_.effects.add(event);
    return old;
  }

  bool meet(const Instruction& barrier) {
    if (state_.meeting < 0 && !arrive()) return false;
    if (barrier.opcode == Opcode::barrier_sync) {
      if (!candidate_.meetings[state_.meeting].is_open()) return false;
      state_.preceding |= candidate_.before_meeting[state_.meeting];
    }
    state_.meeting = -1;
    return true;
  }

 private:
  [[nodiscard]] const ProgramPoint& site() const { return program_.sites[state_.site]; }
  [[nodiscard]] const Instruction& instruction() const { return *site().instruction; }
  [[nodiscard]] int& reg(int index) { return candidate_.registers[state_.first_register + index]; }
  static bool needs_values(const ProgramPoint& site) { return site.loop_head || site.target >= 0; }

  bool step() {
    if (site().instruction == nullptr) return stop(Progress::finished);
    if (candidate_.execution.size() + std::ssize(site().operations) > max_events) return stop(Progress::cut);
    if (site().loop_head) visit_loop_head();
    if (state_.progress != Progress::running) return true;
    const EventSet earlier = candidate_.execution.all;
    const Flow flow = execute(*this, instruction(), site().operations);
    // Only now, since the events of one instruction are in no order among themselves.
    state_.events |= candidate_.execution.all - earlier;
    state_.preceding |= candidate_.execution.all - earlier;
    if (flow == Flow::wait) return false;
    state_.site = site().after(flow, state_.site);
    return true;
  }

  bool stop(Progress progress) {
    state_.progress = progress;
    return true;
  }

  // The operand's value if it is exact. A torn one asks for a fork.
  std::optional<Value> exact_operand(const Operand& source, Type type) {
    if (!source.is_register()) return source.constant & all_ones(type.bytes);
    const int value = reg(source.reg);
    if (values_.is_torn(value)) fork_ = need_exact(value);
    if (!values_.is_exact(value)) return std::nullopt;
    return convert(values_.exact(value), program_.register_type(thread_, source.reg), type);
  }

  bool arrive() {
    BarrierOperands operands;
    for (int index = 0; index < std::ssize(instruction().operands); ++index) {
      const std::optional<Value> value = exact_operand(instruction().operands[index], Type{});
      if (!value) return false;
      (index == 0 ? operands.id : operands.quorum) = static_cast<std::uint32_t>(*value);
    }
    const int index = find_meeting(candidate_.meetings, site(), operands);
    if (index < 0) {
      fork_ = Fork{.kind = Fork::Kind::meeting, .thread = thread_, .operands = operands};
      return false;
    }
    Meeting& meeting = candidate_.meetings[index];
    candidate_.wrong_guess |= !meeting.admits(thread_);
    meeting.arrived |= thread_bit(thread_);
    if ((meeting.members & thread_bit(thread_)) != 0) candidate_.before_meeting[index] |= state_.preceding;
    candidate_.arrivals.push_back({state_.site, index, state_.events});
    state_.meeting = index;
    ++state_.barriers;
    return true;
  }

  [[nodiscard]] bool is_repeat_of(const LoopVisit& visit) {
    if (visit.barriers != state_.barriers || ((state_.events - visit.events) & candidate_.effects).any()) return false;
    for (int index = 0; index < std::ssize(visit.registers); ++index) {
      const int then = visit.registers[index];
      const int now = reg(index);
      if (!site().live[index] || then == now) continue;
      if (!values_.is_exact(then) || !values_.is_exact(now) || values_.exact(then) != values_.exact(now)) return false;
    }
    return true;
  }

  // An access that only failed rounds make can race with what follows the loop, so one such round is followed through.
  [[nodiscard]] bool may_hide_a_race(EventSet round) const {
    const EventSet accesses = round - candidate_.execution.fences;
    for (const int event : accesses) {
      if (!program_.regions[program_.region_of(candidate_.execution.operation(event))].uniform)
        return accesses.count() > 1;
    }
    return false;
  }

  // Taking an idle round out of a consistent execution leaves one with the same outcome. So a thread that has just
  // made one need go no further: that is exact for any number of rounds, and no bound.
  void visit_loop_head() {
    int visits = 0;
    int rounds = 0;
    bool idle = false;
    EventSet later = state_.events;
    for (const LoopVisit* visit = state_.visits.get(); visit != nullptr; visit = visit->previous.get()) {
      ++visits;
      if (visit->site != state_.site) continue;
      if (!idle && is_repeat_of(*visit)) {
        state_.spin = state_.events - visit->events;
        idle = true;
        if (visit->idle || !may_hide_a_race(state_.spin)) {
          stop(Progress::spinning);
          return;
        }
      }
      if (visit->events != later && !visit->idle) ++rounds;
      later = visit->events;
    }
    state_.spin = {};
    if (rounds - (idle ? 1 : 0) >= loop_bound_ || visits >= most_loop_visits) stop(Progress::cut);
    const auto first = candidate_.registers.begin() + state_.first_register;
    state_.visits = std::make_shared<const LoopVisit>(LoopVisit{
        state_.site, {first, first + site().live.size()}, state_.events, state_.barriers, idle, state_.visits});
  }

  int add_event(const PlacedOperation& operation) {
    Execution& execution = candidate_.execution;
    const int added = execution.size();
    Event event{.operation = &operation, .program_order = state_.events, .preceding = state_.preceding};
    for (const int other : execution.all) {
      Event& earlier = execution.events[other];
      if (operation.overlaps(*earlier.operation)) {
        event.overlapping.add(other);
        earlier.overlapping.add(added);
      }
      if (program_.morally_strong(operation, *earlier.operation)) {
        event.morally_strong.add(other);
        earlier.morally_strong.add(added);
      }
    }
    execution.events.push_back(event);
    execution.all.add(added);
    if (!operation.is_access()) execution.fences.add(added);
    return added;
  }

  int open_read(int event, const PlacedOperation& operation) {
    int value = -1;
    for (int cell = operation.first_cell; cell < operation.end_cell; ++cell) {
      const int part = values_.unknown();
      candidate_.open_reads.push_back({event, cell, part});
      value = value < 0 ? part : values_.join(value, part, program_.cells[cell].offset - operation.address.offset);
    }
    return value;
  }

  Candidate& candidate_;
  const Program& program_;
  Dataflow& values_;
  ThreadState& state_;
  int thread_;
  int loop_bound_;
  std::optional<Fork>& fork_;
};

bool is_ready(const Dataflow& values, const OpenWrite& write) {
  return values.is_known(write.first) && values.is_known(write.second) && (write.old < 0 || values.is_known(write.old));
}

std::optional<Fork> torn_input(const Candidate& candidate, const OpenWrite& write) {
  const Dataflow& values = candidate.values;
  if (values.is_torn(write.first)) return need_exact(write.first);
  if (values.is_torn(write.second)) return need_exact(write.second);
  if (write.old < 0 || !values.is_torn(write.old)) return std::nullopt;
  if (candidate.execution.instruction(write.event).arithmetic == Arithmetic::exch) return std::nullopt;
  return need_exact(write.old, values.exact(write.first));
}

// Whether the thread's last write to the place was this very store, of this very value.
bool repeats_last_write(const Candidate& candidate, int store, Value value) {
  const Execution& execution = candidate.execution;
  int last = initial_write;
  for (const int event : execution.events[store].program_order & execution.events[store].overlapping) {
    if (execution.instruction(event).writes()) last = event;
  }
  return execution.writes.has(last) && execution.events[last].operation == execution.events[store].operation &&
         execution.events[last].written == value;
}

// Whoever reads an idle write could as well read the one before it.
bool is_idle(const Candidate& candidate, const OpenWrite& write, Value written) {
  const Program& program = *candidate.execution.program;
  const Region& region = program.regions[program.region_of(candidate.execution.operation(write.event))];

  if (write.old < 0)
    return region.one_writer && program.test.aliases.empty() && repeats_last_write(candidate, write.event, written);
  return region.ordered_writes && candidate.values.is_exact(write.old) && candidate.values.exact(write.old) == written;
}

void close_write(Candidate& candidate, const OpenWrite& write, Calculator& calculator) {
  const Dataflow& values = candidate.values;
  Execution& execution = candidate.execution;
  std::optional<Value> written = values.exact(write.first);
  if (write.old >= 0) {
    written = calculator.update(execution.program->test, execution.instruction(write.event), values.exact(write.old),
                                *written, values.exact(write.second));
  }
  if (!written || is_idle(candidate, write, *written)) candidate.effects = candidate.effects.without(write.event);
  if (!written) return;
  execution.events[write.event].written = *written;
  execution.writes.add(write.event);
}

// What an exchange writes does not depend on what it reads, so No Thin Air lets others read it first (§8.10.4). Where
// all accesses are morally strong, Sequential Consistency Per Location leaves nothing to be gained by that.
void offer_exchange(Candidate& candidate, const OpenWrite& write) {
  Execution& execution = candidate.execution;
  const PlacedOperation& operation = execution.operation(write.event);
  if (!operation.updates() || operation.instruction->arithmetic != Arithmetic::exch ||
      !candidate.values.is_exact(write.first) ||
      execution.program->regions[execution.program->region_of(operation)].uniform) {
    return;
  }
  execution.events[write.event].written = candidate.values.exact(write.first);
  execution.writes.add(write.event);
}

std::optional<Fork> work_out_values(Candidate& candidate, Calculator& calculator) {
  if (const int torn = candidate.values.evaluate(calculator); torn >= 0) return need_exact(torn);
  for (auto write = candidate.open_writes.begin(); write != candidate.open_writes.end();) {
    if (!is_ready(candidate.values, *write)) {
      offer_exchange(candidate, *write++);
      continue;
    }
    if (auto fork = torn_input(candidate, *write)) return fork;
    close_write(candidate, *write, calculator);
    write = candidate.open_writes.erase(write);
  }
  return std::nullopt;
}

}  // namespace

Candidate::Candidate(const Program& program) : execution{.program = &program} {
  for (int thread = 0; thread < program.threads(); ++thread) {
    threads.push_back({.site = program.entry[thread], .first_register = static_cast<int>(registers.size())});
    for (const Register& reg : program.test.threads[thread].registers)
      registers.push_back(values.constant(reg.initial));
  }
}

std::optional<Fork> Candidate::run(int loop_bound, Calculator& calculator) {
  for (bool moved = true; moved;) {
    if (auto fork = work_out_values(*this, calculator)) return fork;
    moved = false;
    for (int thread = 0; thread < std::ssize(threads); ++thread) {
      const int barriers = threads[thread].barriers;
      std::optional<Fork> fork;
      moved |= Runner{*this, thread, loop_bound, fork}.run();
      moved |= threads[thread].barriers != barriers;
      if (fork) return fork;
    }
  }
  return std::nullopt;
}

bool Candidate::all_finished() const {
  return std::all_of(threads.begin(), threads.end(),
                     [](const ThreadState& thread) { return thread.progress == Progress::finished; });
}

bool Candidate::is_cut() const {
  return std::any_of(threads.begin(), threads.end(),
                     [](const ThreadState& thread) { return thread.progress == Progress::cut; });
}

Mix Candidate::register_value(int thread, int reg) const {
  return values.mix(registers[threads[thread].first_register + reg]);
}

}  // namespace dogcat::model
