#include "analysis/report/findings/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/ir/features.hpp"
#include "litmus/ir/outcome.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::report {
namespace {

// An instruction that touches memory, and its thread.
struct Access {
  int thread = 0;
  const Instruction* instruction = nullptr;
  const Instruction* operator->() const { return instruction; }
};

// `observable == constant`, or `!=`.
struct Equation {
  Observable observable;
  Value constant = 0;
  bool equal = true;
  [[nodiscard]] bool holds_for(Value value) const { return (value == constant) == equal; }
};

// False unless the formula, or its negation, is a conjunction of equations.
bool add_equations(const Formula& formula, bool negated, std::vector<Equation>& equations) {
  using enum Formula::Kind;
  if (formula.kind == negation) return add_equations(formula.children.at(0), !negated, equations);
  if (formula.kind == (negated ? disjunction : conjunction)) {
    return std::ranges::all_of(formula.children,
                               [&](const Formula& child) { return add_equations(child, negated, equations); });
  }
  const bool is_equation = formula.kind == comparison && formula.left.observable && !formula.right.observable &&
                           (formula.relation == Relation::eq || formula.relation == Relation::ne);
  if (is_equation) {
    equations.push_back(
        {*formula.left.observable, formula.right.constant, (formula.relation == Relation::eq) != negated});
  }
  return is_equation;
}

// The sizes of the values of which the formula asks whether one is torn; false if it asks anything else.
bool add_hybrid_sizes(const Test& test, const Formula& formula, std::vector<int>& sizes) {
  if (formula.kind == Formula::Kind::disjunction) {
    return !formula.children.empty() && std::ranges::all_of(formula.children, [&](const Formula& child) {
      return add_hybrid_sizes(test, child, sizes);
    });
  }
  int& size = sizes.emplace_back();
  for (const Observable& part : formula.parts) size += type_of(test, part).bytes;
  return formula.kind == Formula::Kind::hybrid;
}

std::optional<Value> constant_operand(const Instruction& instruction) {
  if (instruction.operands.empty() || instruction.operands.back().is_register()) return std::nullopt;
  return instruction.operands.back().constant;
}

bool adds(const Instruction& instruction) {
  const bool computes = instruction.opcode == Opcode::compute && instruction.is_plain_arithmetic();
  return (computes || instruction.updates()) && instruction.arithmetic == Arithmetic::add &&
         constant_operand(instruction).has_value();
}

bool same_bytes(const Instruction& one, const Instruction& other) {
  return one.address == other.address && one.bytes() == other.bytes();
}

bool overlap(const Instruction& one, const Instruction& other) {
  return one.address.location == other.address.location && one.address.offset < other.address.offset + other.bytes() &&
         other.address.offset < one.address.offset + one.bytes();
}

class Recogniser {
 public:
  // `can_tear`: a torn value is among the outcomes that appeared, or that could have.
  Recogniser(const Test& test, bool can_tear) : test_{test}, can_tear_{can_tear} {
    for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
      const Placement& place = test.threads[thread].placement;
      pattern_.in_one_block &= reaches(Scope::cta, test_.threads.front().placement, place);
      pattern_.spans_system |= !reaches(Scope::gpu, test.threads.front().placement, place);
      for (const Instruction& each : test.threads[thread].code) {
        is_ordinary_ &= each.proxy == Proxy::generic && !each.is_barrier() && !each.guard;
        if (each.accesses_memory()) accesses_.push_back({thread, &each});
      }
    }
    const bool is_conjunction = add_equations(test.condition, test.quantifier == Quantifier::forall, target_) &&
                                (!test.filter || add_equations(*test.filter, false, target_));
    if (!is_conjunction) target_.clear();
  }

  [[nodiscard]] Pattern pattern() && {
    if (!is_ordinary_ || accesses_.empty()) return {};
    if (is_flag()) return with_kind(PatternKind::flag);
    const int location = accesses_.front()->address.location;
    if (any([&](const Access& access) { return access->address.location != location; })) return {};
    pattern_.flaws = {};
    pattern_.bits = 8 * accesses_.front()->bytes();
    pattern_.has_reads = any([](const Access& access) { return access->reads(); });
    pattern_.is_plain = any([](const Access& access) { return access->order == Order::weak; });
    pattern_.is_vector = any([](const Access& access) { return access->elements > 1; });
    if (is_zero_add()) return with_kind(PatternKind::zero_add);
    if (test_.threads.size() < 2) return {};
    if (is_counter()) return with_kind(PatternKind::counter);
    return with_kind(kind_of_value());
  }

 private:
  [[nodiscard]] Pattern with_kind(PatternKind kind) {
    pattern_.kind = kind;
    return std::move(pattern_);
  }

  template <typename Predicate>
  [[nodiscard]] bool any(const Predicate& holds) const {
    return std::ranges::any_of(accesses_, holds);
  }

  [[nodiscard]] bool all_alike() const {
    return !any([&](const Access& access) {
      return access->split || access->address.offset % access->bytes() != 0 ||
             !same_bytes(*access.instruction, *accesses_.front().instruction);
    });
  }

  // The instruction names a scope that leaves out another thread.
  [[nodiscard]] bool is_narrow(int thread, const Instruction& instruction) const {
    return instruction.order != Order::weak && std::ranges::any_of(test_.threads, [&](const Thread& other) {
             return !reaches(instruction.scope, test_.threads[thread].placement, other.placement);
           });
  }
  [[nodiscard]] bool any_is_narrow() const {
    return any([&](const Access& access) { return is_narrow(access.thread, *access.instruction); });
  }

  // The element that an access moves, if it moves exactly one.
  [[nodiscard]] std::optional<Observable> element_of(const Instruction& access) const {
    const int bytes = test_.locations[access.address.location].type.bytes;
    if (access.bytes() != bytes || access.elements > 1 || access.address.offset % bytes != 0) return std::nullopt;
    return Observable{.index = access.address.location, .element = access.address.offset / bytes};
  }
  [[nodiscard]] Value initial_of(const Observable& element) const {
    return test_.locations[element.index].initial.at(element.element);
  }

  [[nodiscard]] bool is_observed(const Observable& observable) const {
    return std::ranges::count(observables(test_), observable) > 0;
  }

  bool is_zero_add() {
    const auto element = element_of(*accesses_.front().instruction);
    const auto does_more = [](const Access& access) {
      return !adds(*access.instruction) || constant_operand(*access.instruction) != Value{0};
    };
    const auto branches = [](const Thread& thread) { return std::ranges::any_of(thread.code, &Instruction::jumps); };
    if (!element || !all_alike() || any(does_more) || !is_observed(*element)) return false;
    if (std::ranges::any_of(test_.threads, branches)) return false;
    const Location& location = test_.locations[element->index];
    const Type type = accesses_.front()->type;
    pattern_.location = name_of(test_, *element);
    pattern_.initial = format_value(initial_of(*element), location.type);
    pattern_.place = fmt::format("{} in {} memory",
                                 type.kind != TypeKind::floating ? to_string(type)
                                 : type.bytes == 4               ? "float"
                                                                 : "double",
                                 to_string(location.space));
    return true;
  }

  // The target is any final value but the sum of the threads' addends.
  bool is_counter() {
    const auto element = element_of(*accesses_.front().instruction);
    if (!element || !all_alike() || target_.size() != 1 || target_.front().observable != *element) return false;
    const Value initial = initial_of(*element);
    Value sum = initial;
    for (const Thread& thread : test_.threads) {
      const auto add = std::ranges::find_if(thread.code, adds);
      if (std::ranges::count_if(thread.code, adds) != 1) return false;
      const Value addend = add->operands.back().constant;
      const auto writes_otherwise = [&](const Instruction& each) {
        if (!each.writes() || &each == &*add) return false;
        const Operand& stored = each.operands.front();
        return each.updates() ||
               (stored.is_register() ? add->updates() || stored.reg != add->results.front()
                                     : stored.constant != apply(Arithmetic::add, add->type, initial, addend));
      };
      if (std::ranges::any_of(thread.code, writes_otherwise) ||
          std::ranges::none_of(thread.code, &Instruction::writes) || loops(thread)) {
        return false;
      }
      sum = apply(Arithmetic::add, add->type, sum, addend);
    }
    pattern_.flaws = {.plain = any([](const Access& access) { return access->opcode == Opcode::store; }),
                      .narrow_scope = any_is_narrow()};
    return !target_.front().holds_for(sum);
  }

  [[nodiscard]] static bool jumps_back(const Thread& thread, const Instruction& jump) {
    return jump.jumps() && std::any_of(thread.code.data(), &jump, [&](const Instruction& each) {
             return each.opcode == Opcode::label && each.label == jump.label;
           });
  }
  [[nodiscard]] static bool loops(const Thread& thread) {
    return std::ranges::any_of(thread.code, [&](const Instruction& each) { return jumps_back(thread, each); });
  }

  // One thread has the only write, an atomic. The others do nothing but load, into registers that the outcome holds.
  [[nodiscard]] bool reads_one_atomic() const {
    const auto is_as_said = [&](const Thread& thread) {
      const int index = static_cast<int>(&thread - test_.threads.data());
      const auto is_kept = [&](int reg) { return is_observed({.thread = index, .index = reg}); };
      const Instruction* const only = thread.code.size() == 1 ? thread.code.data() : nullptr;
      return only != nullptr && (only->updates() || (only->reads() && std::ranges::all_of(only->results, is_kept)));
    };
    return std::ranges::count_if(accesses_, [](const Access& access) { return access->writes(); }) == 1 &&
           std::ranges::all_of(test_.threads, is_as_said);
  }

  PatternKind kind_of_value() {
    std::vector<int> sizes;
    const bool asks = test_.quantifier != Quantifier::forall && add_hybrid_sizes(test_, test_.condition, sizes);
    const auto is_whole = [&](int size) { return 8 * size == pattern_.bits; };
    const bool whole = all_alike() && (!asks || std::ranges::all_of(sizes, is_whole));
    if (whole && reads_one_atomic()) {
      // C++ has no volatile access of 128 bits.
      const bool is_respelt = pattern_.bits > 64 && test_.spelling != Spelling::ptx;
      pattern_.is_promised = !pattern_.is_plain && !pattern_.is_vector && !any_is_narrow() && !is_respelt;
      return PatternKind::read_of_atomic;
    }
    const bool has_atomic = any([](const Access& access) { return access->updates(); });
    if (whole) return asks ? PatternKind::whole_value : PatternKind::other;
    if (all_alike()) return PatternKind::other;
    if (has_atomic) return asks || can_tear_ ? PatternKind::split_atomic : PatternKind::other;
    return asks ? PatternKind::split_value : PatternKind::other;
  }

  bool is_flag() {
    if (test_.threads.size() != 2 || target_.empty()) return false;
    const int reader = target_.front().observable.thread;
    if (reader < 0) return false;
    std::vector<const Instruction*> writes;
    std::vector<const Instruction*> reads;
    for (const Access& access : accesses_) (access.thread == reader ? reads : writes).push_back(access.instruction);
    if (writes.size() != 2 || reads.size() < 2) return false;
    const Instruction& store = *writes[0];
    const Instruction& set = *writes[1];
    const Instruction& poll = *reads.end()[-2];
    const Instruction& load = *reads.back();
    const auto warms_cache = [](const Instruction* each) { return each->opcode == Opcode::load; };
    if (!std::all_of(reads.begin(), reads.end() - 2, warms_cache) || overlap(store, set)) return false;
    if (!same_bytes(store, load) || !same_bytes(set, poll) || load.opcode != Opcode::load) return false;
    const std::optional<Change> data = change_by(store);
    const std::optional<Change> flag = change_by(set);
    if (!data || !flag || poll.results.size() != 1 || load.results.size() != 1 || poll.results == load.results)
      return false;
    if (!follows_flag(test_.threads[reader], poll, *flag) || !asks_for_stale(reader, poll, *flag, load, *data))
      return false;
    const auto is_straight = [](const Instruction& each) {
      return each.accesses_memory() || each.opcode == Opcode::fence;
    };
    if (!std::ranges::all_of(test_.threads[1 - reader].code, is_straight)) return false;
    pattern_.is_volatile = set.order == Order::volatile_ || poll.order == Order::volatile_;
    pattern_.flaws.plain = set.order == Order::weak || poll.order == Order::weak;
    pattern_.flaws.narrow_scope = is_narrow(1 - reader, set) || is_narrow(reader, poll);
    pattern_.flaws.no_release = !orders(1 - reader, &store + 1, &set + 1, Order::release);
    pattern_.flaws.no_acquire = !orders(reader, &poll, &load, Order::acquire);
    return true;
  }

  struct Change {
    Value before;
    Value after;
  };

  [[nodiscard]] std::optional<Change> change_by(const Instruction& write) const {
    const std::optional<Observable> element = element_of(write);
    const std::optional<Value> operand = constant_operand(write);
    if (!write.writes() || !element || !operand || write.split || write.operands.size() != 1) return std::nullopt;
    const Value before = initial_of(*element);
    const Value after = write.updates() ? apply(write.arithmetic, write.type, before, *operand) : *operand;
    return before == after ? std::nullopt : std::optional{Change{before, after}};
  }

  // The reader only accesses, fences and branches on the flag; and it goes straight on once it has seen the flag.
  bool follows_flag(const Thread& reader, const Instruction& poll, const Change& flag) {
    for (const Instruction& each : reader.code) {
      if (each.accesses_memory() || each.opcode == Opcode::fence || each.opcode == Opcode::label) continue;
      const std::optional<Value> constant = constant_operand(each);
      if (each.opcode != Opcode::branch || &each < &poll || !constant || each.operands[0].reg != poll.results[0])
        return false;
      const auto is_taken = [&](Value value) { return compare(each.relation, each.type, value, *constant); };
      if (is_taken(flag.after)) return false;
      pattern_.spins |= jumps_back(reader, each) && is_taken(flag.before);
    }
    return true;
  }

  [[nodiscard]] bool asks_for_stale(int reader, const Instruction& poll, const Change& flag, const Instruction& load,
                                    const Change& data) const {
    bool seen = pattern_.spins;
    bool stale = false;
    for (const Equation& each : target_) {
      const bool of_flag = each.observable == Observable{.thread = reader, .index = poll.results[0]};
      const bool of_data = each.observable == Observable{.thread = reader, .index = load.results[0]};
      if (of_flag && each.holds_for(flag.after) && !each.holds_for(flag.before)) {
        seen = true;
      } else if (of_data && each.holds_for(data.before) && !each.holds_for(data.after)) {
        stale = true;
      } else {
        return false;
      }
    }
    return seen && stale;
  }

  // Whether one of the instructions from `first` up to `end` has this side's ordering. Notes a scope that undoes it.
  bool orders(int thread, const Instruction* first, const Instruction* end, Order side) {
    bool has_order = false;
    bool has_scope = false;
    for (const Instruction& each : std::span{first, end}) {
      if (each.order != side && each.order != Order::acq_rel && each.order != Order::sc) continue;
      has_order = true;
      has_scope |= !is_narrow(thread, each);
    }
    pattern_.flaws.narrow_scope |= has_order && !has_scope;
    return has_order;
  }

  const Test& test_;
  bool can_tear_;
  std::vector<Access> accesses_;
  std::vector<Equation> target_;  // all of which the outcomes asked about satisfy; empty if they are not of this form
  bool is_ordinary_ = true;
  Pattern pattern_;
};

}  // namespace

Flaws& Flaws::operator|=(const Flaws& other) {
  plain |= other.plain;
  narrow_scope |= other.narrow_scope;
  no_release |= other.no_release;
  no_acquire |= other.no_acquire;
  return *this;
}

Pattern pattern_of(const TestResult& result) {
  // A result's source is one test. A family, which only an edited file can hold, may take long to expand.
  constexpr std::size_t longest_source = 8192;
  if (result.source.size() > longest_source || result.source.find("@param") != std::string::npos) return {};
  try {
    const Test test = parse_test(result.source);
    if (test.is_compiled() || !test.aliases.empty() || !is_enumerable(test)) return {};
    const auto has_hybrid = [](const auto& outcomes) { return std::ranges::any_of(outcomes, &OutcomeResult::hybrid); };
    Pattern pattern = Recogniser{test, has_hybrid(result.outcomes) || has_hybrid(result.unseen)}.pattern();
    // Where the model and this reading of the code disagree, the model knows better.
    const bool has_flaws = pattern.kind == PatternKind::flag || pattern.kind == PatternKind::counter;
    const bool only_spin_is_wrong = pattern.kind == PatternKind::flag && pattern.flaws.plain && pattern.spins;
    if (has_flaws && result.target.allowed != pattern.flaws.any() && !only_spin_is_wrong) return {};
    const bool is_split = pattern.kind == PatternKind::split_value || pattern.kind == PatternKind::split_atomic;
    return is_split && !result.target.allowed ? Pattern{} : pattern;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace dogcat::report
