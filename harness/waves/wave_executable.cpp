#include "harness/waves/wave_executable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernels/audit/compiled_audit.hpp"
#include "kernels/toolchain/assembler.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "litmus/support/error.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat {
namespace {

using Clock = std::chrono::steady_clock;

constexpr wave::u32 usual_loop_limit = 1 << 14;
constexpr wave::u32 trapping_loop_limit = 1 << 20;  // where running out costs the whole test
constexpr wave::u32 highest_loop_limit = 1 << 28;
constexpr Seconds longest_batch{0.02};
constexpr Seconds longest_wave{0.5};  // which a display's watchdog can still bear

std::vector<Knob> wave_knobs(const Test& test) {
  std::vector<std::int64_t> locations(std::min<std::size_t>(test.locations.size(), 16) + 1);
  std::iota(locations.begin(), locations.end(), 0);
  return {{"blocks_per_sm", {32, 1, 2, 4, 8, 16}},
          {"fill_percent", {100, 97, 75, 50}},
          {"spread", {0, 1, 2}},
          {"aim", {0, 1}},
          {"warp_delay", {8000, 500, 2000, 4000, 16000, 32000}},
          {"delay_percent", {25, 0, 6, 12, 50, 75}},
          {"warm_percent", {25, 0, 6, 50, 100}},
          {"warm_location", locations},
          {"queue_percent", {12, 0, 0, 50, 100}},
          {"queue_kind", {0, 1}},
          {"apart_percent", {6, 0, 0, 25, 75}}};
}

class WaveExecutable final : public Executable {
 public:
  WaveExecutable(const Test& test, int arch, OutcomePredicate is_target, std::function<WaveSpace&()> space)
      : test_{test},
        program_{rewrite_for_waves(test)},
        knobs_{wave_knobs(test)},
        is_target_{std::move(is_target)},
        space_{std::move(space)} {
    between_waves_cubin(arch);
    images_.reserve(program_.kernels.size());
    for (const WaveKernel& kernel : program_.kernels)
      images_.push_back(assemble(kernel.ptx, arch).value_or(kernel.ptx));
  }

  [[nodiscard]] std::vector<Knob> knobs() const override { return knobs_; }
  [[nodiscard]] std::optional<Audit> audit() const override {
    try {
      std::string sass;
      for (const std::string& image : images_) {
        if (image.starts_with(".version")) throw RunError{"ptxas is not installed"};
        sass += disassemble(image);
      }
      return audit_compiled(test_, sass);
    } catch (const RunError& error) {
      return Audit{.findings = {error.what()}};
    }
  }
  [[nodiscard]] std::string machine_code() const override { return fmt::format("{}", fmt::join(images_, "")); }
  [[nodiscard]] Seconds trial_time() const override { return Seconds{0.001}; }

  [[nodiscard]] Sample run(const Launch& launch) override {
    try {
      return sample_of(count_keys(launch));
    } catch (const DeviceFault& fault) {
      if (!program_.stops_trap) throw;
      throw DeviceFault{
          fmt::format("{}. In a kernel whose barriers count their threads, a loop that runs out, a failed "
                      "assertion and an access out of bounds all end so",
                      fault.what())};
    }
  }

  // An instance hung if its first thread to give up had only waited, for far longer than any other had worked.
  [[nodiscard]] std::optional<HangResult> confirm_hang(const Launch& launch) override {
    constexpr std::chrono::nanoseconds least_wait = std::chrono::milliseconds{10};
    wave::KernelArguments arguments = arguments_for(launch, loop_limit_);
    arguments.patient = 1;
    arguments.time_limit = std::chrono::duration_cast<std::chrono::nanoseconds>(longest_wave).count();
    for (Seconds took{0}; 4 * took < longest_wave && arguments.loop_limit < highest_loop_limit;) {
      arguments.loop_limit *= 4;
      const auto start = Clock::now();
      HangResult hang{.polls = arguments.loop_limit};
      std::set<std::string> threads;
      bool some_waited = false;
      for (const wave::Record& record : runner().try_wave(arguments, width(launch))) {
        if (record.stop == 0 || stop(record.stop).kind != Stop::Kind::wait) continue;
        some_waited = true;
        if (record.stopped < least_wait.count() + std::int64_t{3} * record.progress) continue;
        ++hang.count;
        for (const std::string& name :
             test_.has_cpp_bodies() ? thread_names(record.threads) : std::vector<std::string>{"a thread"}) {
          threads.insert(test_.has_cpp_bodies() ? name : name + " at " + stop(record.stop).words);
        }
      }
      hang.threads.assign(threads.begin(), threads.end());
      if (hang.count > 0) return hang;
      if (!some_waited) break;
      took = Clock::now() - start;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] WaveRunner& runner() {
    if (!runner_) runner_.emplace(space_(), program_, images_);
    return *runner_;
  }

  [[nodiscard]] const Stop& stop(wave::u32 number) const {
    if (number > program_.stops.size()) throw RunError{"the kernel wrote outside its locations"};
    return program_.stops[number - 1];
  }

  // A profile or a replayed file may hold anything.
  [[nodiscard]] wave::u32 setting(const Launch& launch, const std::string& name) const {
    const Knob& knob = *std::ranges::find(knobs_, name, &Knob::name);
    const auto given = launch.stress.find(name);
    const auto [least, most] = std::ranges::minmax(knob.values);
    return static_cast<wave::u32>(given == launch.stress.end() ? knob.values.front()
                                                               : std::clamp(given->second, least, most));
  }

  [[nodiscard]] int width(const Launch& launch) {
    return runner().instances(static_cast<int>(setting(launch, "blocks_per_sm")),
                              static_cast<int>(setting(launch, "fill_percent")));
  }

  [[nodiscard]] wave::KernelArguments arguments_for(const Launch& launch, wave::u32 loop_limit) const {
    constexpr double nanoseconds_a_round = 2000;
    const auto chance = [&](const std::string& name) { return setting(launch, name) * 256 / 100; };
    return {
        .seed = static_cast<wave::u32>(launch.seed ^ launch.seed >> 32),
        .loop_limit = loop_limit,
        .time_limit = static_cast<wave::u32>(std::min(loop_limit * nanoseconds_a_round, longest_wave.count() * 1e9)),
        .spread = setting(launch, "spread"),
        .aim = setting(launch, "aim"),
        .delay = setting(launch, "warp_delay"),
        .delay_chance = chance("delay_percent"),
        .warm_chance = chance("warm_percent"),
        .warm_slot = setting(launch, "warm_location"),
        .traffic_chance = chance("queue_percent"),
        .traffic_kind = setting(launch, "queue_kind"),
        .apart_chance = chance("apart_percent")};
  }

  // A long loop needs a higher limit, but one that never ends would only be slower under it. So a higher limit is kept
  // if it lets most of the stopped instances finish.
  [[nodiscard]] wave::u32 find_loop_limit(const Launch& launch) {
    if (program_.stops_trap) return trapping_loop_limit;
    wave::u32 best = usual_loop_limit;
    std::ptrdiff_t fewest = std::numeric_limits<std::ptrdiff_t>::max();
    for (wave::u32 limit = usual_loop_limit; limit <= highest_loop_limit; limit *= 4) {
      const int instances = width(launch);
      const auto start = Clock::now();
      const std::vector<wave::Record> records = runner().try_wave(arguments_for(launch, limit), instances);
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

  // Batches double for as long as the time allows, since each ends with a wait for the GPU.
  [[nodiscard]] KeyCounts count_keys(const Launch& launch) {
    if (loop_limit_ == 0) loop_limit_ = find_loop_limit(launch);
    wave::KernelArguments arguments = arguments_for(launch, loop_limit_);
    const int instances = width(launch);
    const auto start = Clock::now();
    KeyCounts counts;
    std::uint64_t done = 0;
    for (std::uint64_t waves = 1; waves > 0 && done < launch.iterations;) {
      const std::uint64_t batch = std::min({waves * instances, launch.iterations - done, runner().most_in_a_batch()});
      runner().run(arguments, instances, batch, counts);
      done += batch;
      arguments.seed = arguments.seed * 1664525 + 1013904223;
      const Seconds spent = Clock::now() - start;
      const double affordable =
          (std::min(launch.time, longest_batch) - spent) / spent * static_cast<double>(done) / instances;
      waves = static_cast<std::uint64_t>(std::clamp(affordable, 0.0, 8.0 * static_cast<double>(waves)));
    }
    return counts;
  }

  // What a stopped instance leaves in memory means nothing, so all that stop at one place are one outcome.
  [[nodiscard]] Outcome outcome_of(OutcomeKey key) const {
    if (key[0] == 0) return {.values = program_.memory.values(std::span{key}.subspan(wave::key_header_words))};
    const Stop& first = stop(key[0]);
    // A twin that has been broken on purpose may well compute a wild address.
    if (first.kind == Stop::Kind::out_of_bounds && test_.code->weakenings.empty()) {
      throw RunError{first.words + ": an access is out of bounds, or misaligned",
                     "make the location as large as the kernel needs; 'dogcat check' names the thread and the address"};
    }
    const wave::u32 threads = key[1];
    std::ranges::fill(key, 0);
    return {.values = program_.memory.values(key),
            .timed_out = threads,
            .stop = first.words,
            .trapped = first.kind == Stop::Kind::trap || first.kind == Stop::Kind::out_of_bounds};
  }

  // Each instance has blocks and luck of its own, and so is a round.
  [[nodiscard]] Sample sample_of(const KeyCounts& counts) const {
    Sample sample;
    for (const auto& [key, count] : counts) {
      const Outcome outcome = outcome_of(key);
      sample.histogram[outcome] += count;
      sample.iterations += count;
      if (is_target_(outcome)) sample.target_warps += count;
    }
    sample.rounds = sample.iterations;
    return sample;
  }

  Test test_;
  const WaveProgram program_;
  std::vector<Knob> knobs_;
  OutcomePredicate is_target_;
  std::function<WaveSpace&()> space_;
  std::vector<std::string> images_;
  std::optional<WaveRunner> runner_;
  wave::u32 loop_limit_ = 0;  // until the first run has found it
};

}  // namespace

std::unique_ptr<Executable> prepare_waves(const Test& test, int arch, OutcomePredicate is_target,
                                          std::function<WaveSpace&()> space) {
  return std::make_unique<WaveExecutable>(test, arch, std::move(is_target), std::move(space));
}

}  // namespace dogcat
