#include "analysis/model/dependencies.hpp"

#include <algorithm>

#include "litmus/generator/shuffle.hpp"
#include "litmus/ir/calculation.hpp"

namespace dogcat::model {
namespace {

constexpr int most_probed_steps = 2048;
constexpr int settings_of_other_reads = 12;

// A write, or an arrival at a barrier.
struct Effect {
  int place = 0;  // a cell, or below zero a barrier
  Value value = 0;
  bool seems_dependent = false;

  [[nodiscard]] bool is_like(const Effect& other) const { return place == other.place && value == other.value; }
};

// Runs one thread alone. Each read returns a value fixed for its site, and what `probed` returns is traced.
class Probe : public ConcreteMachine<Probe> {
 public:
  Probe(const Program& program, int probed, const std::vector<Value>& returned)
      : program_{program}, probed_{probed}, thread_{program.sites[probed].thread}, returned_{returned} {
    for (const Register& reg : program.test.threads[thread_].registers) registers_.push_back(reg.initial);
    traced_.resize(registers_.size());
  }

  std::vector<Effect> run() && {
    std::pair<int, std::vector<Value>> last_round;
    int site = program_.entry[thread_];
    for (int steps = 0; steps < most_probed_steps && program_.sites[site].instruction != nullptr; ++steps) {
      const int next = step(site);
      if (next <= site && std::exchange(last_round, {site, registers_}) == last_round) break;
      site = next;
    }
    return std::move(effects_);
  }

  [[nodiscard]] Value read(const Operand& source, Type as) const {
    if (!source.is_register()) return source.constant & all_ones(as.bytes);
    return convert(registers_[source.reg], program_.register_type(thread_, source.reg), as);
  }

  void write(int reg, Value value, Type from) {
    registers_[reg] = convert(value, from, program_.register_type(thread_, reg));
  }

  std::optional<Value> perform(const PlacedOperation& operation, Value first, Value second) {
    const Value old = returned_[operation.site] & all_ones(operation.bytes);
    const Instruction& instruction = *operation.instruction;
    if (!operation.writes()) return old;
    const std::optional<Value> value =
        operation.updates() ? updated_value(instruction, false, old, first, second) : first;
    const bool uses_old = operation.site == probed_ && instruction.arithmetic != Arithmetic::exch;
    if (value) effects_.push_back({operation.first_cell, *value, controlled_ || fed_ || uses_old});
    return old;
  }

  bool meet(const Instruction& barrier) {
    effects_.push_back({-1 - barrier.barrier, 0, controlled_ || fed_});
    return true;
  }

 private:
  int step(int index) {
    const ProgramPoint& site = program_.sites[index];
    const Instruction& instruction = *site.instruction;
    fed_ = std::any_of(instruction.operands.begin(), instruction.operands.end(),
                       [&](const Operand& operand) { return operand.is_register() && traced_[operand.reg]; });
    controlled_ |= (fed_ && instruction.jumps()) || (instruction.guard && traced_[instruction.guard->reg]);
    const Flow flow = execute(*this, instruction, site.operations);
    for (const int result : instruction.results) traced_[result] = index == probed_ || (fed_ && instruction.is_pure());
    return site.after(flow, index);
  }

  const Program& program_;
  int probed_;
  int thread_;
  const std::vector<Value>& returned_;  // by site
  std::vector<Value> registers_;
  std::vector<bool> traced_;
  bool fed_ = false;         // an operand of this instruction is traced
  bool controlled_ = false;  // an earlier branch was
  std::vector<Effect> effects_;
};

// The values on which the thread's comparisons are likely to turn.
std::vector<Value> telling_values(const Program& program, int thread, const Guesses& guesses) {
  std::set<Value> values{0, 1, all_ones(16), all_ones(4) / 2};
  for (const Instruction& instruction : program.test.threads[thread].code) {
    for (const Operand& operand : instruction.operands) {
      if (!operand.is_register()) values.insert({operand.constant - 1, operand.constant, operand.constant + 1});
    }
  }
  constexpr std::size_t most_values = 64;
  for (const std::set<Value>& held : guesses.values) {
    if (values.size() + held.size() <= most_values) values.insert(held.begin(), held.end());
  }
  return {values.begin(), values.end()};
}

// Whether, with the other reads as given, an effect that seems to depend on the read occurs for each of its values.
bool some_effect_ignores(const Program& program, int read, const std::vector<Value>& values,
                         std::vector<Value> returned) {
  std::vector<Effect> common;
  for (const Value& value : values) {
    returned[read] = value;
    std::vector<Effect> effects = Probe{program, read, returned}.run();
    std::erase_if(effects, [](const Effect& effect) { return !effect.seems_dependent; });
    if (&value == &values.front()) common = effects;
    std::erase_if(common, [&](const Effect& effect) {
      return std::none_of(effects.begin(), effects.end(), [&](const Effect& other) { return effect.is_like(other); });
    });
    if (common.empty()) return false;
  }
  return true;
}

// It takes a calculation or a branch to hide that a value is not used, and a second thread to close a cycle.
bool could_lie_on_a_cycle(const Program& program, const PlacedOperation& read) {
  const auto thread_has = [&](int thread, const auto& wanted) {
    const std::vector<Instruction>& code = program.test.threads[thread].code;
    return std::any_of(code.begin(), code.end(), wanted);
  };
  const auto decides = [](const Instruction& one) {
    return one.opcode == Opcode::compute || one.opcode == Opcode::branch || one.updates() || one.guard;
  };
  return thread_has(read.thread, decides) &&
         std::any_of(program.accesses.begin(), program.accesses.end(), [&](const PlacedOperation* write) {
           return write->writes() && write->thread != read.thread && write->overlaps(read) &&
                  thread_has(write->thread, [](const Instruction& one) { return one.reads() || one.is_barrier(); });
         });
}

std::vector<std::set<Value>> values_of_cells(const Program& program, const WrittenValues& written) {
  std::vector<std::set<Value>> values;
  values.reserve(program.cells.size());
  for (const Cell& cell : program.cells) {
    values.push_back({program.initial_value(cell.location, cell.offset, cell.bytes)});
  }
  for (const auto& [write, stored] : written) {
    for (int index = write->first_cell; index < write->end_cell; ++index) {
      const Cell& cell = program.cells[index];
      for (const Value value : stored) {
        values[index].insert(slice_of(value, cell.offset - write->address.offset, cell.bytes));
      }
    }
  }
  return values;
}

}  // namespace

Guesses find_apparent_dependencies(const Program& program, const WrittenValues& written) {
  Guesses guesses;
  for (const PlacedOperation* read : program.accesses) {
    if (!read->reads() || !could_lie_on_a_cycle(program, *read)) continue;
    if (guesses.values.empty()) guesses.values = values_of_cells(program, written);
    const std::vector<Value> values = telling_values(program, read->thread, guesses);
    std::vector<Value> returned(program.sites.size());
    for (std::size_t setting = 0; setting < settings_of_other_reads && !guesses.sites.contains(read->site); ++setting) {
      // First the same small value for all, since that is what most flags wait for.
      for (std::size_t site = 0; site < returned.size(); ++site) {
        returned[site] = setting < 3 ? setting : values[generator::mix(setting << 32U | site) % values.size()];
      }
      if (some_effect_ignores(program, read->site, values, returned)) guesses.sites.insert(read->site);
    }
  }
  return guesses;
}

}  // namespace dogcat::model
