#include "analysis/model/search/enumeration.hpp"

#include <algorithm>
#include <utility>

#include "analysis/model/axioms/orders.hpp"

namespace dogcat::model {
namespace {

constexpr double largest_listed_mix = 32;

// §8.10.4, "No Thin Air": a read is offered only writes whose value, and whose being executed at all, follow from
// reads that already have their sources. So reads-from never closes a cycle of dependencies.
EventSet no_thin_air(const Candidate& candidate, const OpenRead& read) {
  return candidate.execution.writes_to(read.cell).without(read.event) | EventSet::of(initial_write);
}

// Whether a thread in that state could go on to make a write that the read may take.
bool may_write_later(const Candidate& candidate, const OpenRead& read, Progress progress) {
  const Program& program = *candidate.execution.program;
  const int region = program.cells[read.cell].region;
  const int reader = candidate.execution.operation(read.event).thread;
  for (int thread = 0; thread < program.threads(); ++thread) {
    const ThreadState& state = candidate.threads[thread];
    if (state.progress != progress) continue;
    if (thread == reader && program.test.aliases.empty() && program.regions[region].uniform) continue;
    if ((program.sites[state.site].later_writes & region_bit(region)) != 0) return true;
  }
  return false;
}

// Whether a write that is not on offer yet could still become the read's source.
bool may_get_new_source(const Candidate& candidate, const OpenRead& read) {
  const Execution& execution = candidate.execution;
  for (const OpenWrite& write : candidate.open_writes) {
    if (execution.writes.has(write.event)) continue;
    const Event& writer = execution.events[write.event];
    const bool follows = writer.program_order.has(read.event) && writer.morally_strong.has(read.event);
    if (write.event != read.event && writer.operation->covers(read.cell) && !follows) return true;
  }
  return may_write_later(candidate, read, Progress::running);
}

bool waits_on_a_wrong_guess(const Candidate& candidate) {
  return std::any_of(candidate.threads.begin(), candidate.threads.end(), [&](const ThreadState& thread) {
    return thread.meeting >= 0 && !candidate.meetings[thread.meeting].is_short();
  });
}

// Atomicity forbids it whichever way coherence order goes.
bool cannot_mix(const Execution& execution, int read, EventSet sources) {
  const EventSet strong = sources & execution.events[read].morally_strong;
  for (const int write : strong) {
    if (sources.has(initial_write) || (strong & execution.events[write].morally_strong).any()) return true;
  }
  return false;
}

// Atomicity again: two atomics that always write cannot share a source, where all writes are ordered.
EventSet taken_by_other_atomics(const Execution& execution, const OpenRead& read) {
  EventSet taken;
  const Instruction& instruction = execution.instruction(read.event);
  const Program& program = *execution.program;
  if (!instruction.updates() || instruction.arithmetic == Arithmetic::cas ||
      !program.regions[program.cells[read.cell].region].ordered_writes) {
    return taken;
  }
  for (const ReadsFrom& edge : execution.reads_from) {
    if (edge.cell == read.cell && execution.writes.has(edge.read)) taken.add(edge.write);
  }
  return taken;
}

bool differ_in_several_bytes(const Execution& execution, EventSet writes, int cell) {
  const Value first = execution.value_of(writes.first(), cell);
  Value differences = 0;
  for (const int write : writes) differences |= execution.value_of(write, cell) ^ first;
  while (differences != 0 && byte_of(differences, 0) == 0) differences >>= 8;
  return differences > 0xFF;
}

Mix final_element(const Execution& execution, const Observable& element, std::span<const EventSet> last_writes) {
  const Program& program = *execution.program;
  const int size = program.test.locations[element.index].type.bytes;
  const int start = element.element * size;
  Value untouched = program.initial_value(element.index, start, size);
  Mix value{{0}};
  auto last = last_writes.begin();
  for (int index = 0; index < std::ssize(program.cells); ++index) {
    const Cell& cell = program.cells[index];
    if (!cell.observed) continue;
    const EventSet writes = *last++;
    const int from = std::max(start, cell.offset);
    const Type shared{TypeKind::bits, std::min(start + size, cell.offset + cell.bytes) - from};
    if (cell.location != element.index || shared.bytes <= 0) continue;
    value = value.joined(execution.mix_of(writes, index).slice(from - cell.offset, shared, shared), from - start);
    untouched &= ~(all_ones(shared.bytes) << (8 * (from - start)));
  }
  return untouched == 0 ? value : value.joined(Mix{{untouched}}, 0);
}

}  // namespace

void Enumeration::run(const Visitor& visit) {
  visit_ = &visit;
  explore(Candidate{program_}, -1);
}

bool Enumeration::breaks_an_axiom(const Candidate& candidate, int region) {
  const Causality causality{candidate.execution};
  return !CoherenceSearch{candidate.execution, causality, region, budget_}.forced_order();
}

// The first read with a new write on offer either takes one, or declines them all and waits for a later one.
void Enumeration::explore(Candidate candidate, int changed_region) {
  if (stopped_) return;
  const std::optional<Fork> fork = candidate.run(options_.loop_bound, calculator_);
  const int events = candidate.execution.size();
  budget_.spend(20 + events * (2 + events / 8) + candidate.values.size());
  if (candidate.wrong_guess) return;
  if (fork) return explore_fork(candidate, *fork, changed_region);
  if (options_.guesses != nullptr && explore_guesses(candidate, changed_region)) return;
  if (candidate.open_reads.empty()) {
    if (!waits_on_a_wrong_guess(candidate)) stopped_ = !(*visit_)(candidate);
    return;
  }
  // A round may count only while some value is unknown. No finished candidate would then show that the bound was met.
  starved_ |= candidate.is_cut() && std::ranges::any_of(candidate.open_reads, [&](const OpenRead& read) {
                return may_write_later(candidate, read, Progress::cut);
              });
  for (const OpenRead& read : candidate.open_reads) {
    if ((no_thin_air(candidate, read) - read.declined).none() && !may_get_new_source(candidate, read)) return;
  }
  if (options_.prune && changed_region >= 0 && breaks_an_axiom(candidate, changed_region)) return;

  for (int index = 0; index < std::ssize(candidate.open_reads); ++index) {
    OpenRead& read = candidate.open_reads[index];
    const EventSet offered = no_thin_air(candidate, read);
    if ((offered - read.declined).none()) continue;
    explore_sources(candidate, index, offered);
    if (!may_get_new_source(candidate, read)) return;
    read.declined = offered;
  }
}

void Enumeration::explore_fork(const Candidate& candidate, const Fork& fork, int changed_region) {
  const auto explore_with = [&](const auto& value) {
    Candidate next = candidate;
    next.values.set(fork.value, value);
    explore(std::move(next), changed_region);
  };
  if (fork.kind == Fork::Kind::meeting) {
    const ProgramPoint& site = program_.sites[candidate.threads[fork.thread].site];
    for (const Meeting& meeting : possible_meetings(program_, site, fork.operands)) {
      Candidate next = candidate;
      next.meetings.push_back(meeting);
      next.before_meeting.emplace_back();
      explore(std::move(next), changed_region);
    }
    return;
  }
  const Mix mix = candidate.values.mix(fork.value);
  if (fork.kind == Fork::Kind::equals) {
    explore_with(fork.compared);
    if (mix.size() > 1) explore_with(mix.without(fork.compared));
    return;
  }
  const bool listed = mix.size() <= largest_listed_mix;
  sampled_ |= !listed;
  for (const Value value : listed ? mix.members() : mix.samples()) explore_with(value);
  if (!listed && mix.has(fork.compared)) explore_with(fork.compared);
}

// Whether some read had a guess to make.
bool Enumeration::explore_guesses(const Candidate& candidate, int changed_region) {
  for (const OpenRead& read : candidate.open_reads) {
    const int site = candidate.execution.operation(read.event).site;
    if (candidate.values.is_known(read.value) || !options_.guesses->sites.contains(site)) continue;
    for (const Value value : options_.guesses->values[read.cell]) {
      Candidate next = candidate;
      next.values.set(read.value, value);
      explore(std::move(next), changed_region);
    }
    return true;
  }
  return false;
}

void Enumeration::explore_sources(const Candidate& candidate, int read, EventSet offered) {
  const OpenRead& open = candidate.open_reads[read];
  const Execution& execution = candidate.execution;
  if (options_.prune) offered = offered - taken_by_other_atomics(execution, open);
  const bool guessed = candidate.values.is_known(open.value);
  for (const int write : offered - open.declined) {
    if (guessed && execution.value_of(write, open.cell) != candidate.values.exact(open.value)) continue;
    read_from(candidate, read, EventSet::of(write));
  }

  if (options_.prune && program_.regions[program_.cells[open.cell].region].uniform) return;
  if (offered.none() || !differ_in_several_bytes(execution, offered, open.cell)) return;
  could_tear_ = true;
  if (options_.tear) explore_torn_sources(candidate, read, {}, offered);
}

void Enumeration::explore_torn_sources(const Candidate& candidate, int read, EventSet chosen, EventSet rest) {
  const OpenRead& open = candidate.open_reads[read];
  for (const int write : rest) {
    budget_.spend(20);
    rest = rest.without(write);
    const EventSet sources = chosen | EventSet::of(write);
    if (stopped_ || (options_.prune && chosen.any() && cannot_mix(candidate.execution, open.event, sources))) continue;
    if ((sources - open.declined).any() && candidate.execution.mix_of(sources, open.cell).tears()) {
      read_from(candidate, read, sources);
    }
    explore_torn_sources(candidate, read, sources, rest);
  }
}

void Enumeration::read_from(Candidate candidate, int read, EventSet sources) {
  const OpenRead open = candidate.open_reads[read];
  candidate.open_reads.erase(candidate.open_reads.begin() + read);
  for (const int write : sources) candidate.execution.reads_from.push_back({open.event, write, open.cell});
  if (sources.count() == 1) {
    candidate.values.set(open.value, candidate.execution.value_of(sources.first(), open.cell));
  } else {
    candidate.values.set(open.value, candidate.execution.mix_of(sources, open.cell));
    candidate.torn = true;
  }
  explore(std::move(candidate), program_.cells[open.cell].region);
}

Pattern final_values(const Candidate& candidate, std::span<const EventSet> last_writes) {
  Pattern pattern;
  pattern.reserve(candidate.execution.program->observed.size());
  for (const Observable& observable : candidate.execution.program->observed) {
    pattern.push_back(observable.is_register() ? candidate.register_value(observable.thread, observable.index)
                                               : final_element(candidate.execution, observable, last_writes));
  }
  return pattern;
}

}  // namespace dogcat::model
