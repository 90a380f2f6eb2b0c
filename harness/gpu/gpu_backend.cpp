// gpu_backend.cpp: compiles a test's kernel, launches it, and reads its histogram back.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "harness/backend.hpp"
#include "harness/gpu/host_roles.hpp"
#include "harness/gpu/knobs.hpp"
#include "harness/gpu/patience.hpp"
#include "harness/gpu/workspace.hpp"
#include "harness/waves/wave_executable.hpp"
#include "kernels/audit/audit.hpp"
#include "kernels/audit/body_audit.hpp"
#include "kernels/emit/barriers.hpp"
#include "kernels/emit/emitter.hpp"
#include "kernels/emit/runnable.hpp"
#include "kernels/emit/source_lines.hpp"
#include "kernels/frontend/engine_choice.hpp"
#include "kernels/frontend/frontend.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/machine_code.hpp"
#include "kernels/toolchain/process.hpp"
#include "kernels/toolchain/requirements.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using engine::u32;
using engine::u64;

// With its last round, a launch stays well under the 100 ms that display watchdogs and Ctrl-C can bear.
constexpr Seconds longest_launch{0.02};

class GpuExecutable final : public Executable {
 public:
  GpuExecutable(Workspace& workspace, const Test& test, KernelSource kernel, CompiledKernel compiled,
                OutcomePredicate is_target)
      : workspace_{workspace},
        test_{test},
        entry_{std::move(kernel.entry)},
        layout_{kernel.layout},
        codebook_{std::move(kernel.codebook)},
        cubin_{std::move(compiled.cubin)},
        ptx_{test.has_cpp_bodies() ? std::move(compiled.ptx) : ""},
        is_target_{std::move(is_target)},
        knobs_{test, layout_},
        host_roles_{test, codebook_, workspace.context.properties().host_native_atomics} {
    for (u32 index = 0; index < layout_.dense_outcomes; ++index) {
      if (is_target_(codebook_.decode_dense(index))) targets_.at(index / 32) |= 1U << index % 32;
    }
  }

  [[nodiscard]] std::vector<Knob> knobs() const override { return knobs_.knobs(); }

  [[nodiscard]] Seconds trial_time() const override { return Seconds{layout_.has_host_memory != 0 ? 0.002 : 0.0003}; }

  [[nodiscard]] std::vector<std::string_view> cubins_to_audit() const override {
    if (test_.has_cpp_bodies()) return {};
    return {cubin_};
  }

  [[nodiscard]] std::optional<Audit> audit() const override {
    if (!test_.has_cpp_bodies()) return audit_kernel(test_, cubin_);
    return audit_bodies(test_, {cubin_, ptx_}, entry_, workspace_.context.properties().arch);
  }

  [[nodiscard]] std::string machine_code() const override { return machine_code_of(cubin_); }

  [[nodiscard]] Sample run(const Launch& launch) override {
    return run_plan(make_plan(knobs_.settings(launch.stress), launch), std::min(launch.time, longest_launch));
  }

  // Alone, an instance is held up by no other at a barrier or in a warp, and no neighbour empties its L1. In the crowd,
  // there are enough instances for a rare hang to happen again.
  [[nodiscard]] std::optional<HangResult> confirm_hang(const Launch& launch) override {
    if (std::optional<HangResult> hang = wait_patiently(launch, true)) return hang;
    return layout_.host_roles == 0 ? wait_patiently(launch, false) : std::nullopt;
  }

 private:
  [[nodiscard]] Sample run_plan(const engine::Plan& plan, Seconds expected = {}) {
    host_waits_ = {};
    std::vector<std::jthread> host_threads;
    if (layout_.host_roles != 0)
      host_threads = host_roles_.start(plan.arguments, workspace_.mapped().data(), host_waits_);
    launcher().launch(plan);
    sleep_through(expected);
    return collect();
  }

  // The driver would spin, on a core that a compiler could use. Only for the last moments is that worth its speed;
  // with cores to spare, for the whole of a trial.
  void sleep_through(Seconds time) const {
    constexpr Seconds longest_nap{1e-3};
    static const Seconds time_to_wake{usable_core_count() < 8 ? 60e-6 : 600e-6};
    const auto end = std::chrono::steady_clock::now() + time - time_to_wake;
    const auto left = [&] { return Seconds{end - std::chrono::steady_clock::now()}; };
    while (left() > Seconds{0} && !workspace_.context.idle())
      std::this_thread::sleep_for(std::min(left(), longest_nap));
  }

  [[nodiscard]] std::optional<HangResult> wait_patiently(Launch launch, bool alone) {
    constexpr int most_attempts = 3;
    engine::Settings settings = knobs_.settings(launch.stress);
    settings.steps = settings.quiet_poll = 1;
    if (alone) settings.blocks_per_sm = 1;
    launch.iterations = Launch{}.iterations;
    engine::Plan plan = make_plan(settings, launch);
    std::optional<u32> polls = least_patience * plan.arguments.spin_limit;
    for (int attempt = 0; attempt < most_attempts && polls; ++attempt) {
      launcher().make_patient(plan, *polls, alone);
      if (run_plan(plan).iterations == 0) break;
      WaitVerdict verdict = judge_waits(waits(plan), static_cast<int>(layout_.role_count), *polls);
      if (verdict.hang) return std::move(verdict.hang);
      polls = verdict.more_polls;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<engine::WaitRecord> waits(const engine::Plan& plan) {
    std::vector<engine::WaitRecord> records = launcher().waits(plan);
    engine::WaitRecord& first = records.front();
    for (const engine::WaitRecord& host : host_waits_) {
      first.busy = std::max(first.busy, host.busy);
      first.inverted_wait = std::max(first.inverted_wait, host.inverted_wait);
      first.roles |= host.roles;
    }
    return records;
  }

  // The first call loads the kernel, on the thread that has the context.
  [[nodiscard]] engine::Launcher<LoadedKernel>& launcher() {
    if (launcher_) return *launcher_;
    LoadedKernel& kernel = kernel_.emplace(workspace_, cubin_, entry_);
    return launcher_.emplace(kernel, layout_, workspace_.map, kernel.limits());
  }

  [[nodiscard]] engine::Plan make_plan(const engine::Settings& settings, const Launch& launch) {
    engine::Plan plan = launcher().plan(settings, std::min(launch.time, longest_launch).count(), launch.iterations,
                                        static_cast<u32>(launch.seed ^ launch.seed >> 32));
    if (plan.blocks == 0)
      throw Unsupported{fmt::format("its {} blocks and their memory do not fit on this GPU at once", layout_.blocks)};
    std::copy(targets_.begin(), targets_.end(), std::begin(plan.arguments.targets));
    return plan;
  }

  [[nodiscard]] Sample collect() {
    Sample sample;
    std::map<Outcome, std::uint64_t> logged_warps;
    const std::optional<engine::Totals> totals =
        launcher().collect([&](u32 code, const u32* key, u64 count, u64 warps) {
          const Outcome outcome =
              key == nullptr ? codebook_.decode_dense(code) : codebook_.decode_key({key, layout_.key_words});
          sample.histogram[outcome] += count;
          sample.iterations += count;
          if (warps != 0) logged_warps[outcome] += warps;
        });
    if (!totals) return {};
    if (const std::optional<Origin> stray = origin_of(static_cast<int>(totals->stray_line))) {
      const Test played = plan_barriers(test_).test;
      throw stray_access(played, stray->thread, played.threads.at(stray->thread).code.at(stray->index));
    }
    sample.rounds = totals->rounds;
    sample.target_warps = totals->target_warps;
    for (const auto& [outcome, warps] : logged_warps) sample.target_warps += is_target_(outcome) ? warps : 0;
    return sample;
  }

  Workspace& workspace_;
  Test test_;
  std::string entry_;
  engine::Layout layout_;
  Codebook codebook_;
  std::string cubin_;
  std::string ptx_;  // only for the audit of bodies
  OutcomePredicate is_target_;
  GpuKnobs knobs_;
  HostRoles host_roles_;
  std::array<engine::WaitRecord, engine::max_roles> host_waits_{};
  std::array<u32, engine::max_dense_outcomes / 32> targets_{};
  std::optional<LoadedKernel> kernel_;
  std::optional<engine::Launcher<LoadedKernel>> launcher_;
};

class GpuBackend final : public Backend {
 public:
  GpuBackend(int ordinal, CppOptions options, bool folds_gpus)
      : workspace_{ordinal},
        wave_gpus_{workspace_.context, folds_gpus},
        options_{std::move(options)},
        compiler_{compiler_version(workspace_.context.properties().arch)} {}

  [[nodiscard]] DeviceInfo device() const override {
    const GpuProperties& gpu = workspace_.context.properties();
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return {"gpu", gpu.name, gpu.uuid, fmt::format("sm_{}", gpu.arch), gpu.driver, compiler_, host.data()};
  }

  [[nodiscard]] std::uint64_t default_iterations() const override { return 10'000'000; }

  [[nodiscard]] Test compile(const Test& test) const override {
    CppOptions options = options_;
    if (options.arch.empty()) options.arch = std::to_string(workspace_.context.properties().arch);
    return test.code || test.problem ? test : with_workload(test, options);
  }

  [[nodiscard]] std::unique_ptr<Executable> prepare(const Test& test, OutcomePredicate is_target) override {
    if (test.is_compiled()) return prepare_compiled(compile(test), std::move(is_target));
    if (table_needs_waves(test))
      return prepare_waves(admitted_to_waves(test, wave_gpus_.arch()), std::move(is_target), wave_gpus_);
    KernelSource kernel = emit_kernel(test);
    require_support(kernel);
    require_assembles(test, workspace_.context.properties().arch);
    CompiledKernel compiled = compile_kernel({.source = kernel.source, .arch = workspace_.context.properties().arch});
    return std::make_unique<GpuExecutable>(workspace_, test, std::move(kernel), std::move(compiled),
                                           std::move(is_target));
  }

 private:
  [[nodiscard]] std::unique_ptr<Executable> prepare_compiled(const Test& test, OutcomePredicate is_target) {
    const int arch = workspace_.context.properties().arch;
    if (std::optional<TableKernel> kernel = bodies_for_table_engine(test, options_, arch)) {
      require_support(kernel->source);
      return std::make_unique<GpuExecutable>(workspace_, test, std::move(kernel->source), std::move(kernel->compiled),
                                             std::move(is_target));
    }
    return prepare_waves(test, std::move(is_target), wave_gpus_);
  }

  void require_support(const KernelSource& kernel) const {
    const GpuProperties& gpu = workspace_.context.properties();
    const engine::Layout& layout = kernel.layout;
    if (gpu.arch < kernel.min_arch)
      throw Unsupported{fmt::format("it needs sm_{} or later, and this GPU is sm_{}", kernel.min_arch, gpu.arch)};
    if (layout.cluster_blocks > 1 && !gpu.cluster_launch) throw Unsupported{"this GPU cannot launch clusters"};
    if (layout.blocks > layout.cluster_blocks && !gpu.cooperative_launch)
      throw Unsupported{"this GPU cannot launch cooperatively"};
    if (layout.has_host_memory != 0 && !gpu.maps_host_memory) throw Unsupported{"this GPU cannot map host memory"};
  }

  Workspace workspace_;
  WaveGpus wave_gpus_;
  CppOptions options_;
  std::string compiler_;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(int ordinal, const CppOptions& options, bool folds_gpus) {
  return std::make_unique<GpuBackend>(ordinal, options, folds_gpus);
}

}  // namespace dogcat
