#include "harness/cpu/batch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>
#include <set>

namespace dogcat::cpu {
namespace {

constexpr std::size_t most_instances = 4096;
constexpr std::size_t most_bytes = std::size_t{16} << 20;

std::size_t round_up(std::size_t value, std::size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

std::vector<int> loaded_locations(const Thread& thread) {
  std::vector<int> locations;
  for (const Instruction& instruction : thread.code) {
    if (instruction.opcode == Opcode::load) locations.push_back(instruction.address.location);
  }
  return locations;
}

}  // namespace

bool Standstill::continues(const Standstill& earlier) const {
  const bool all_wait = std::ranges::count(waits, std::optional<int>{}) == 0;
  return threads == earlier.threads && ((all_wait && waits == earlier.waits) || state == earlier.state);
}

Batch::Batch(Test test, std::vector<Observable> observed) : test_{std::move(test)}, observed_{std::move(observed)} {
  for (std::size_t t = 0; t < test_.threads.size(); ++t) {
    lanes_.push_back({.program = HostThread{test_, static_cast<int>(t)},
                      .register_count = test_.threads[t].registers.size(),
                      .loaded_locations = loaded_locations(test_.threads[t])});
  }
  lay_out(false);
  capacity_ = std::clamp<std::size_t>(most_bytes / stride_, 1, most_instances);
}

void Batch::lay_out(bool packed) {
  offsets_.clear();
  std::size_t end = 0;
  for (const Location& location : test_.locations) {
    const auto bytes = static_cast<std::size_t>(location.bytes());
    offsets_.push_back(round_up(end, packed ? std::min(std::bit_ceil(bytes), line_bytes) : line_bytes));
    end = offsets_.back() + bytes;
  }
  stride_ = std::max(round_up(end, line_bytes), line_bytes);
}

void Batch::locate(std::size_t instance, std::span<std::byte*> locations) {
  std::byte* const base = reinterpret_cast<std::byte*>(memory_.data()) + instance * stride_;
  for (std::size_t i = 0; i < offsets_.size(); ++i) locations[i] = base + offsets_[i];
}

void Batch::reset(std::size_t instances, bool packed) {
  instances_ = instances;
  lay_out(packed);
  memory_.resize(std::max(memory_.size(), instances * stride_ / line_bytes));

  auto* const first = reinterpret_cast<std::byte*>(memory_.data());
  for (std::size_t i = 0; i < test_.locations.size(); ++i) {
    const Location& location = test_.locations[i];
    const auto bytes = static_cast<std::size_t>(location.type.bytes);
    for (std::size_t element = 0; element < location.initial.size(); ++element) {
      std::memcpy(first + offsets_[i] + element * bytes, &location.initial[element], bytes);
    }
  }
  for (std::size_t instance = 1; instance < instances; ++instance) {
    std::memcpy(first + instance * stride_, first, stride_);
  }
  for (Lane& lane : lanes_) {
    lane.registers.resize(instances * lane.register_count);
    lane.parked.clear();
    lane.parked.reserve(instances);
  }
}

void Batch::run(int thread, const Timetable& timetable, std::uint32_t spin_limit) {
  Lane& lane = lanes_[thread];
  std::vector<std::byte*> locations(offsets_.size());
  std::mt19937_64 random{timetable.seed + static_cast<std::uint64_t>(thread)};
  std::uniform_int_distribution<std::int64_t> lateness{0, timetable.jitter.count()};
  std::uniform_int_distribution<std::uint32_t> turns{0, timetable.delay};

  Clock::time_point slot = timetable.start;
  for (std::uint32_t instance = 0; instance < instances_; ++instance, slot += timetable.period) {
    locate(instance, locations);
    const std::span<Value> registers = lane.registers_of(instance);
    lane.program.reset(registers);
    if (timetable.prefetch) {
      for (const int location : lane.loaded_locations) __builtin_prefetch(locations[location]);
    }
    const std::uint32_t delay = random() % 2 == 0 ? 0 : turns(random);
    const Clock::time_point due = slot + std::chrono::nanoseconds{lateness(random)};
    while (Clock::now() < due) {
    }
    int position = 0;
    if (!lane.program.resume(locations, registers, position, spin_limit, delay)) {
      lane.parked.push_back({instance, position});
    }
  }
}

bool Batch::resume(int thread, std::uint32_t spin_limit) {
  Lane& lane = lanes_[thread];
  std::vector<std::byte*> locations(offsets_.size());
  std::vector<Value> before;
  bool moved = false;
  std::size_t still_parked = 0;
  for (Parked parked : lane.parked) {
    locate(parked.instance, locations);
    const std::span<Value> registers = lane.registers_of(parked.instance);
    before.assign(registers.begin(), registers.end());
    const int from = parked.position;
    const bool finished = lane.program.resume(locations, registers, parked.position, spin_limit);
    moved |= finished || parked.position != from || !std::equal(before.begin(), before.end(), registers.begin());
    if (!finished) lane.parked[still_parked++] = parked;
  }
  lane.parked.resize(still_parked);
  return moved;
}

bool Batch::has_parked() const {
  return std::any_of(lanes_.begin(), lanes_.end(), [](const Lane& lane) { return !lane.parked.empty(); });
}

void Batch::keep_parked(std::size_t instances) {
  std::set<std::uint32_t> kept;
  for (const Lane& lane : lanes_) {
    for (const Parked& parked : lane.parked) kept.insert(parked.instance);
  }
  if (kept.size() <= instances) return;
  const std::uint32_t end = *std::next(kept.begin(), static_cast<std::ptrdiff_t>(instances));
  for (Lane& lane : lanes_) std::erase_if(lane.parked, [&](const Parked& parked) { return parked.instance >= end; });
}

std::map<std::uint32_t, Standstill> Batch::standstills() const {
  std::map<std::uint32_t, Standstill> found;
  for (std::size_t t = 0; t < lanes_.size(); ++t) {
    const Lane& lane = lanes_[t];
    for (const Parked& parked : lane.parked) {
      Standstill& standstill = found[parked.instance];
      standstill.threads |= 1U << t;
      standstill.waits.push_back(lane.program.wait_around(parked.position));
      standstill.state.push_back(parked.position);
      const std::span registers =
          std::span{lane.registers}.subspan(parked.instance * lane.register_count, lane.register_count);
      standstill.state.insert(standstill.state.end(), registers.begin(), registers.end());
    }
  }
  for (auto& [instance, standstill] : found) {
    const std::size_t end = standstill.state.size();
    standstill.state.resize(end + stride_ / sizeof(Value));
    std::memcpy(&standstill.state[end], &memory_[instance * stride_ / line_bytes], stride_);
  }
  return found;
}

Value Batch::final_value(const Observable& observable, std::size_t instance) const {
  if (observable.is_register()) {
    const Lane& lane = lanes_[observable.thread];
    return lane.registers[instance * lane.register_count + observable.index];
  }
  const auto bytes = static_cast<std::size_t>(test_.locations[observable.index].type.bytes);
  const std::size_t offset = instance * stride_ + offsets_[observable.index] + observable.element * bytes;
  Value value = 0;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(memory_.data()) + offset, bytes);
  return value;
}

void Batch::tally(Histogram& histogram) const {
  std::vector<std::uint32_t> timed_out(instances_);
  for (std::size_t t = 0; t < lanes_.size(); ++t) {
    for (const Parked& parked : lanes_[t].parked) timed_out[parked.instance] |= 1U << t;
  }
  Outcome outcome{.values = std::vector<Value>(observed_.size())};
  for (std::size_t instance = 0; instance < instances_; ++instance) {
    for (std::size_t i = 0; i < observed_.size(); ++i) outcome.values[i] = final_value(observed_[i], instance);
    outcome.timed_out = timed_out[instance];
    ++histogram[outcome];
  }
}

}  // namespace dogcat::cpu
