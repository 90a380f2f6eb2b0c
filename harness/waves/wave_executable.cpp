#include "harness/waves/wave_executable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/grading/judge.hpp"
#include "harness/gpu/patience.hpp"
#include "harness/waves/wave_knobs.hpp"
#include "kernels/audit/compiled_audit.hpp"
#include "kernels/frontend/engine_choice.hpp"
#include "kernels/rewrite/wave_program.hpp"
#include "kernels/toolchain/assembler.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/machine_code.hpp"
#include "litmus/support/error.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat {
namespace {

using Clock = std::chrono::steady_clock;

// Without ptxas, the driver assembles it.
bool is_ptx(const std::string& image) { return image.starts_with(".version"); }

class WaveExecutable final : public Executable {
 public:
  WaveExecutable(const Test& test, OutcomePredicate is_target, WaveGpus& gpus)
      : test_{test},
        program_{rewrite_for_waves(test)},
        knobs_{wave_knobs(test)},
        is_target_{std::move(is_target)},
        gpus_{gpus} {
    static_cast<void>(gpus.choose(program_.plan.gpus));
    compile_between_waves(gpus.arch());
    images_.reserve(program_.plan.kernels.size());
    for (const WaveKernel& kernel : program_.plan.kernels) {
      if (kernel.queue.is_dependent && gpus.arch() < 90) throw Unsupported{"a dependent launch needs sm_90 or later"};
      images_.push_back(assemble(kernel.ptx, gpus.arch()).value_or(kernel.ptx));
    }
  }

  [[nodiscard]] std::vector<Knob> knobs() const override { return knobs_; }
  [[nodiscard]] std::vector<std::string_view> cubins_to_audit() const override {
    if (std::ranges::any_of(images_, is_ptx)) return {};
    return {images_.begin(), images_.end()};
  }
  [[nodiscard]] std::optional<Audit> audit() const override {
    try {
      std::string sass;
      for (const std::string& image : images_) {
        if (is_ptx(image)) throw RunError{"ptxas is not installed"};
        sass += disassemble(image);
      }
      return audit_compiled(test_, sass);
    } catch (const RunError& error) {
      return Audit{.findings = {error.what()}};
    }
  }
  [[nodiscard]] std::string machine_code() const override {
    std::string code;
    for (const std::string& image : images_) code += is_ptx(image) ? image : machine_code_of(image);
    return code;
  }
  [[nodiscard]] bool is_folded() const override { return gpus_.folds() && program_.plan.gpus > 1; }
  [[nodiscard]] Seconds trial_time() const override { return Seconds{0.001}; }

  [[nodiscard]] Sample run(const Launch& launch) override {
    try {
      return sample_of(runner().run(stress_of(launch), launch.time, launch.iterations));
    } catch (const DeviceFault& fault) {
      if (!program_.plan.stops_trap) throw;
      throw DeviceFault{
          fmt::format("{}. In a kernel whose barriers count their threads, a loop that runs out, a failed "
                      "assertion and an access out of bounds all end so",
                      fault.what())};
    }
  }

  // An instance hung if its first thread to give up had only waited, for far longer than any other had worked.
  [[nodiscard]] std::optional<HangResult> confirm_hang(const Launch& launch) override {
    using std::chrono::nanoseconds;
    wave::u32 loop_limit = runner().loop_limit();
    for (Seconds took{0}; 4 * took < WaveRunner::longest_wave && loop_limit < WaveRunner::highest_loop_limit;) {
      loop_limit *= 4;
      const auto start = Clock::now();
      HangResult hang{.polls = loop_limit};
      std::set<std::string> threads;
      bool some_waited = false;
      for (const wave::Record& record : runner().try_wave(stress_of(launch), loop_limit, true)) {
        if (record.stop == 0 || runner().stop(record.stop).kind != Stop::Kind::wait) continue;
        some_waited = true;
        if (nanoseconds{record.stopped} < least_wait + 3 * nanoseconds{record.progress}) continue;
        ++hang.count;
        for (const std::string& name :
             test_.has_cpp_bodies() ? thread_names(record.threads) : std::vector<std::string>{"a thread"}) {
          threads.insert(test_.has_cpp_bodies() ? name : name + " at " + runner().stop(record.stop).words);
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
    if (!runner_) runner_.emplace(gpus_.open(program_.plan.gpus), program_.plan, images_);
    return *runner_;
  }

  [[nodiscard]] WaveStress stress_of(const Launch& launch) const {
    return wave_stress(knobs_, launch.stress, launch.seed);
  }

  // What a stopped instance leaves in memory means nothing, so all that stop at one place are one outcome.
  [[nodiscard]] Outcome outcome_of(OutcomeKey key) const {
    if (key[0] == 0) return {.values = program_.memory.values(std::span{key}.subspan(wave::key_header_words))};
    const Stop& first = runner_->stop(key[0]);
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
  WaveGpus& gpus_;
  std::vector<std::string> images_;
  std::optional<WaveRunner> runner_;
};

}  // namespace

std::unique_ptr<Executable> prepare_waves(const Test& test, OutcomePredicate is_target, WaveGpus& gpus) {
  return std::make_unique<WaveExecutable>(test, std::move(is_target), gpus);
}

Test admitted_to_waves(const Test& table, int arch) {
  Test bodies = table_for_waves(table, arch);
  const Judge judge{table};
  if (judge.may_deadlock()) throw Unsupported{"its threads may deadlock at a barrier, which no bound ends"};
  if (judge.may_fault()) throw Unsupported{"the model finds a fault in it, which 'dogcat check' describes"};
  return bodies;
}

}  // namespace dogcat
