#include "harness/waves/wave_runner.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using wave::u32;
using wave::u64;
using Clock = std::chrono::steady_clock;

constexpr u32 usual_loop_limit = 1 << 14;
constexpr u32 trapping_loop_limit = 1 << 20;  // where running out costs the whole test
constexpr WaveRunner::Seconds longest_batch{0.02};
constexpr int any_blocks_per_sm = 64;

// An instance's time runs from the start of its launch, and so through all the waves that are `joined` in it.
wave::KernelArguments with_limits(wave::KernelArguments arguments, u32 loop_limit, bool patient, int joined = 1) {
  constexpr double nanoseconds_a_round = 2000;
  const double longest = WaveRunner::longest_wave.count() * 1e9;
  arguments.loop_limit = loop_limit;
  arguments.time_limit =
      static_cast<u32>(patient ? longest : std::min(loop_limit * nanoseconds_a_round * joined, longest));
  arguments.patient = patient ? 1 : 0;
  return arguments;
}

}  // namespace

WaveRunner::WaveRunner(const std::vector<WaveSpace*>& spaces, const WavePlan& plan,
                       const std::vector<std::string>& images)
    : home_{*spaces.front()},
      plan_{plan},
      streams_{spaces, plan, images},
      key_words_{wave::key_header_words + plan.key_words.size()},
      known_buffer_{wave::most_known_outcomes * key_words_ * sizeof(u32)} {
  u64 room = std::min<u64>(WaveSpace::most_instances, most_in_a_batch());
  for (const WaveSpace* space : spaces) {
    room = std::min<u64>(room, space->instances.size() / std::max<u64>(plan.instance_bytes, 1));
  }
  most_instances_ = static_cast<int>(room);
  if (most_instances_ == 0) throw Unsupported{"its locations and variables take too much memory"};
  if (streams_.resident_instances(any_blocks_per_sm) == 0)
    throw Unsupported{"its blocks do not fit on this GPU at once"};

  std::vector<wave::Word> words;
  words.reserve(plan.key_words.size());
  for (const KeyWord& word : plan.key_words) {
    words.push_back(
        {spaces[word.gpu]->instances.address() - home_.instances.address() + word.span.offset, word.span.bytes});
  }
  const auto upload = [&](const auto& table) {
    DeviceBuffer& buffer = tables_.emplace_back(std::span{table}.size_bytes());
    buffer.write(0, std::as_bytes(std::span{table}));
    return buffer.address();
  };
  between_ = {.instance_bytes = plan.instance_bytes,
              .slots = upload(plan.slots),
              .image = upload(plan.image),
              .words = upload(words),
              .known = known_buffer_.address(),
              .counts = counts_buffer_.address(),
              .log = home_.log.address(),
              .slot_count = static_cast<u32>(plan.slots.size()),
              .key_words = static_cast<u32>(key_words_)};
}

const Stop& WaveRunner::stop(u32 number) const {
  if (number > plan_.stops.size()) throw RunError{"the kernel wrote outside its locations"};
  return plan_.stops[number - 1];
}

int WaveRunner::width_for(const WaveStress& stress) const {
  const int fitting = std::min(streams_.resident_instances(stress.blocks_per_sm), most_instances_);
  return std::max(fitting * stress.fill_percent / 100, 1);
}

// The hardware starts a block or a cluster whole. If an instance is no more than that, waves that fill the GPU can be
// one launch, in which each instance starts as another ends.
int WaveRunner::most_joined_waves(int width) const {
  const bool start_whole = std::ranges::all_of(plan_.kernels, [](const WaveKernel& kernel) {
    return kernel.blocks == kernel.cluster_blocks && !kernel.queue.overlaps;
  });
  return start_whole && width == streams_.resident_instances(any_blocks_per_sm) ? most_instances_ / width : 1;
}

std::uint64_t WaveRunner::most_in_a_batch() const { return home_.log.size() / sizeof(u32) / key_words_; }

// A long loop needs a higher limit, but one that never ends would only be slower under it. So a higher limit is kept
// if it lets most of the stopped instances finish.
u32 WaveRunner::find_loop_limit(const WaveStress& stress) {
  if (plan_.stops_trap) return trapping_loop_limit;
  u32 best = usual_loop_limit;
  std::ptrdiff_t fewest = std::numeric_limits<std::ptrdiff_t>::max();
  for (u32 limit = usual_loop_limit; limit <= highest_loop_limit; limit *= 4) {
    const auto start = Clock::now();
    const std::vector<wave::Record> records = try_wave(stress, limit, false);
    const auto stopped_in = [&](Stop::Kind kind) {
      return std::ranges::count_if(
          records, [&](const wave::Record& each) { return each.stop != 0 && stop(each.stop).kind == kind; });
    };
    const std::ptrdiff_t working = stopped_in(Stop::Kind::work);
    const std::ptrdiff_t stopped = working + stopped_in(Stop::Kind::wait);
    if (stopped <= fewest / 2) {
      best = limit;
      fewest = stopped;
    }
    if (stopped == 0 || Clock::now() - start > (working > 0 ? longest_wave / 4 : longest_batch / 4)) break;
  }
  return best;
}

// Batches grow for as long as the time allows, since each ends with a wait for the GPU.
KeyCounts WaveRunner::run(const WaveStress& stress, Seconds time, std::uint64_t most_instances) {
  if (loop_limit_ == 0) loop_limit_ = find_loop_limit(stress);
  wave::KernelArguments arguments = stress.arguments;
  const int width = width_for(stress);
  const auto start = Clock::now();
  KeyCounts counts;
  std::uint64_t done = 0;
  for (std::uint64_t waves = 1; waves > 0 && done < most_instances;) {
    const std::uint64_t batch = std::min({waves * width, most_instances - done, most_in_a_batch()});
    const int joined = static_cast<int>(std::min<std::uint64_t>(waves, most_joined_waves(width)));
    run_batch(with_limits(arguments, loop_limit_, false, joined), joined * width, batch, counts);
    done += batch;
    arguments.seed = arguments.seed * 1664525 + 1013904223;
    const Seconds spent = Clock::now() - start;
    const double affordable = (std::min(time, longest_batch) - spent) / spent * static_cast<double>(done) / width;
    waves = static_cast<std::uint64_t>(std::clamp(affordable, 0.0, 8.0 * static_cast<double>(waves)));
  }
  return counts;
}

void WaveRunner::launch_between(int finished, int width) {
  between_.finished = finished;
  streams_.launch_between(between_, width);
}

void WaveRunner::run_batch(wave::KernelArguments arguments, int width, std::uint64_t total, KeyCounts& counts) {
  counts_buffer_.zero(0, counts_buffer_.size());
  launch_between(0, width);
  for (std::uint64_t done = 0; done < total; done += width) {
    const int now = static_cast<int>(std::min<std::uint64_t>(width, total - done));
    streams_.launch_wave(arguments, now);
    launch_between(now, width);
    arguments.seed += WaveSpace::most_instances;
  }
  collect(counts);
}

// The commonest of the new outcomes become known, so that the GPU counts them from now on.
void WaveRunner::collect(KeyCounts& counts) {
  std::array<u64, wave::most_known_outcomes + 1> counted{};
  counts_buffer_.read(0, std::as_writable_bytes(std::span{counted}));
  for (std::size_t index = 0; index < known_.size(); ++index) {
    if (counted[index] > 0) counts[known_[index]] += counted[index];
  }
  if (counted.back() == 0) return;
  std::vector<u32> log(counted.back() * key_words_);
  home_.log.read(0, std::as_writable_bytes(std::span{log}));
  KeyCounts logged;
  const auto words = static_cast<std::ptrdiff_t>(key_words_);
  for (auto key = log.begin(); key != log.end(); key += words) ++logged[{key, key + words}];
  std::vector<std::pair<OutcomeKey, std::uint64_t>> by_count{logged.begin(), logged.end()};
  std::ranges::stable_sort(by_count, std::greater{}, [](const auto& row) { return row.second; });
  for (const auto& [key, count] : by_count) {
    counts[key] += count;
    if (known_.size() == wave::most_known_outcomes) continue;
    known_buffer_.write(known_.size() * key_words_ * sizeof(u32), std::as_bytes(std::span{key}));
    known_.push_back(key);
  }
  between_.known_count = static_cast<u32>(known_.size());
}

std::vector<wave::Record> WaveRunner::try_wave(const WaveStress& stress, u32 loop_limit, bool patient) {
  const int width = width_for(stress);
  launch_between(0, width);
  streams_.launch_wave(with_limits(stress.arguments, loop_limit, patient), width);
  std::vector<wave::Record> records(width);
  home_.records.read(0, std::as_writable_bytes(std::span{records}));
  return records;
}

}  // namespace dogcat
