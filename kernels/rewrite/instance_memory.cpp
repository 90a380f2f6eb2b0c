#include "kernels/rewrite/instance_memory.hpp"

#include <algorithm>

#include "kernels/rewrite/wave_queues.hpp"
#include "litmus/ir/grid_order.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

constexpr std::uint64_t most_instance_bytes = 1 << 30;

wave::u32 in_whole_vectors(int bytes) { return (bytes + 15) / 16 * 16; }

}  // namespace

InstanceMemory::InstanceMemory(const Test& test, const std::set<std::string>& symbols)
    : gpus_{static_cast<int>(rewrite::gpus_of(test).size())} {
  if (gpus_ > static_cast<int>(wave::most_gpus)) throw Unsupported{"a run uses at most 8 GPUs"};
  const Workload& workload = *test.workload;
  const std::vector<Variable>& variables = workload.module.variables;
  const auto is_location = [](const Variable& variable) { return variable.symbol.empty(); };
  std::copy_if(variables.begin(), variables.end(), std::back_inserter(slots_), is_location);
  std::copy_if(variables.begin(), variables.end(), std::back_inserter(slots_), [&](const Variable& variable) {
    return variable.space == StateSpace::global && symbols.contains(variable.symbol);
  });
  // As much again lies unused after the largest, so that most slips land there.
  for (const Variable& slot : slots_) {
    while (std::uint64_t{1} << slot_bits_ < std::uint64_t{2} * slot.bytes) ++slot_bits_;
  }
  if (bytes() > most_instance_bytes) throw Unsupported{"its locations and variables take too much memory"};

  for (const Location& location : test.locations) {
    holders_.push_back(location.space == Space::global ? rewrite::wave_gpu(test, gpu_holding(test, location)) : -1);
  }
  const std::vector<Observable> observed = observables(test);
  for (std::size_t index = 0; index < observed.size(); ++index) {
    const Probe& probe = workload.probes[index];
    const std::uint64_t offset = observed[index].is_register()
                                     ? offset_of(probe.address)
                                     : (std::uint64_t{1} << slot_bits_) * observed[index].index +
                                           static_cast<std::uint64_t>(observed[index].element) * probe.bytes;
    // Shared locations are on the GPU of the first body.
    const int own_gpu = test.threads.empty() ? 0 : test.threads[std::max(observed[index].thread, 0)].placement.gpu;
    const int held_by = holder(offset >> slot_bits_);
    const int gpu = held_by >= 0 ? held_by : rewrite::wave_gpu(test, own_gpu);
    words_of_value_.push_back((probe.bytes + 3) / 4);
    for (int byte = 0; byte < probe.bytes; byte += 4) {
      key_words_.push_back(
          {gpu, {static_cast<wave::u32>(offset + byte), static_cast<wave::u32>(std::min(probe.bytes, 4))}});
    }
  }
}

std::uint64_t InstanceMemory::offset_of(std::uint64_t address) const {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const Variable& slot = slots_[index];
    if (slot.space != StateSpace::global || address < slot.address || address > slot.address + slot.bytes) continue;
    return (index << slot_bits_) + address - slot.address;
  }
  throw std::logic_error{"an address in no location"};
}

std::uint64_t InstanceMemory::offset_of(const std::string& symbol) const {
  const auto slot =
      std::find_if(slots_.begin(), slots_.end(), [&](const Variable& each) { return each.symbol == symbol; });
  if (slot == slots_.end()) throw Unsupported{"its variable " + symbol + " is defined elsewhere"};
  return static_cast<std::uint64_t>(slot - slots_.begin()) << slot_bits_;
}

std::vector<wave::Span> InstanceMemory::slot_spans() const {
  std::vector<wave::Span> spans;
  spans.reserve(slots_.size());
  for (const Variable& slot : slots_) {
    spans.push_back({static_cast<wave::u32>(spans.size() << slot_bits_), in_whole_vectors(slot.bytes)});
  }
  return spans;
}

std::vector<std::uint8_t> InstanceMemory::image() const {
  std::vector<std::uint8_t> image;
  for (const Variable& slot : slots_) {
    const std::size_t end = image.size() + in_whole_vectors(slot.bytes);
    image.insert(image.end(), slot.initial.begin(), slot.initial.end());
    image.resize(end);
  }
  return image;
}

std::vector<Value> InstanceMemory::values(std::span<const wave::u32> words) const {
  std::vector<Value> values;
  values.reserve(words_of_value_.size());
  for (const int count : words_of_value_) {
    Value& value = values.emplace_back(0);
    for (int word = 0; word < count; ++word) value |= Value{words[word]} << (32 * word);
    words = words.subspan(count);
  }
  return values;
}

}  // namespace dogcat
