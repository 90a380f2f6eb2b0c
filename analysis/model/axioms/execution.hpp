// execution.hpp: the events of one run of a test, and which write each read reads from. It may be a prefix.
#pragma once

#include <vector>

#include "analysis/model/axioms/relation.hpp"
#include "analysis/model/program.hpp"
#include "analysis/model/tearing/mix.hpp"

namespace dogcat::model {

// Event 0 stands for the initial writes of all of memory (§8.2.6), and has no operation.
inline constexpr int initial_write = 0;

// An atomic is one event that both reads and writes.
struct Event {
  const PlacedOperation* operation = nullptr;
  Value written = 0;
  EventSet program_order;  // the earlier events of its thread
  EventSet preceding;      // those, and what barriers put before it
  EventSet overlapping;
  EventSet morally_strong;

  [[nodiscard]] const Instruction& instruction() const { return *operation->instruction; }
};

// A torn read has several of these for one cell.
struct ReadsFrom {
  int read = 0;
  int write = 0;
  int cell = 0;
};

struct Execution {
  const Program* program = nullptr;
  std::vector<Event> events{Event{}};
  std::vector<ReadsFrom> reads_from;
  EventSet all;     // but the initial write
  EventSet writes;  // those whose value is known, but the initial one
  EventSet fences;  // memory fences and proxy fences

  [[nodiscard]] int size() const { return static_cast<int>(events.size()); }
  [[nodiscard]] const PlacedOperation& operation(int event) const { return *events[event].operation; }
  [[nodiscard]] const Instruction& instruction(int event) const { return events[event].instruction(); }
  [[nodiscard]] bool morally_strong(int one, int other) const { return events[one].morally_strong.has(other); }

  [[nodiscard]] EventSet writes_to(int cell) const {
    EventSet found;
    for (const int write : writes) {
      if (operation(write).covers(cell)) found.add(write);
    }
    return found;
  }

  [[nodiscard]] Value value_of(int write, int cell) const {
    const Cell& place = program->cells[cell];
    if (write == initial_write) return program->initial_value(place.location, place.offset, place.bytes);
    return slice_of(events[write].written, place.offset - operation(write).address.offset, place.bytes);
  }

  [[nodiscard]] Mix mix_of(EventSet sources, int cell) const {
    std::vector<Value> values;
    for (const int write : sources) values.push_back(value_of(write, cell));
    return Mix{std::move(values)};
  }
};

}  // namespace dogcat::model
