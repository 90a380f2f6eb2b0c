// gpu_backend.cpp: compiles a test's kernel, launches it, and reads its histogram back.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "harness/backend.hpp"
#include "harness/gpu/host_roles.hpp"
#include "harness/gpu/knobs.hpp"
#include "harness/gpu/workspace.hpp"
#include "kernels/audit/audit.hpp"
#include "kernels/emit/emitter.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/requirements.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using engine::u32;
using engine::u64;

// With its last round, a launch stays well under the 100 ms that display watchdogs and Ctrl-C can bear.
constexpr Seconds longest_launch{0.02};
// The dense histogram, the bank-conflict scratch and a C++ body's flags.
constexpr int static_shared_bytes = 24 * 1024;

class GpuExecutable final : public Executable {
 public:
  GpuExecutable(Workspace& workspace, const Test& test, KernelSource kernel, std::string cubin,
                OutcomePredicate is_target)
      : workspace_{workspace},
        test_{test},
        entry_{std::move(kernel.entry)},
        layout_{kernel.layout},
        codebook_{std::move(kernel.codebook)},
        cubin_{std::move(cubin)},
        is_target_{std::move(is_target)},
        knobs_{test, layout_},
        host_roles_{test, codebook_, workspace.context.properties().host_native_atomics} {
    for (u32 index = 0; index < layout_.dense_outcomes; ++index) {
      if (is_target_(codebook_.decode_dense(index))) targets_.at(index / 32) |= 1U << index % 32;
    }
  }

  [[nodiscard]] std::vector<Knob> knobs() const override { return knobs_.knobs(); }

  [[nodiscard]] Seconds trial_time() const override { return Seconds{layout_.has_host_memory != 0 ? 0.002 : 0.0003}; }

  [[nodiscard]] std::optional<Audit> audit() const override { return audit_kernel(test_, cubin_); }

  [[nodiscard]] Sample run(const Launch& launch) override {
    if (!kernel_) kernel_.emplace(cubin_, entry_);
    engine::Plan plan = make_plan(launch);
    engine::Arguments& arguments = plan.arguments;
    const std::size_t barriers = engine::planning::round_up(result_bytes(), engine::barrier_bytes);
    arguments.barriers = workspace_.output.address() + barriers;
    workspace_.output.zero(0, barriers + std::size_t{arguments.groups} * engine::barrier_bytes);

    std::vector<std::jthread> host_threads;
    if (layout_.host_roles != 0) {
      auto& handshake = *reinterpret_cast<engine::Handshake*>(workspace_.handshake().data());
      host_threads = host_roles_.start(arguments, workspace_.host_arena().data(), handshake);
    }
    kernel_->launch(shape(plan.blocks, plan.threads, plan.shared_bytes), &arguments);
    return collect();
  }

 private:
  [[nodiscard]] std::size_t result_bytes() const {
    return sizeof(engine::Totals) + sizeof(u64) * layout_.dense_outcomes;
  }

  // Blocks that wait for each other must all be resident, which only a cooperative launch promises.
  [[nodiscard]] LaunchShape shape(u32 blocks, u32 threads, u32 shared_bytes) const {
    return {static_cast<int>(blocks), static_cast<int>(threads), static_cast<int>(shared_bytes),
            static_cast<int>(layout_.cluster_blocks), layout_.blocks > layout_.cluster_blocks};
  }

  [[nodiscard]] engine::Plan make_plan(const Launch& launch) {
    const GpuProperties& gpu = workspace_.context.properties();
    const bool mapped = layout_.has_host_memory != 0;
    const engine::Resources resources{
        .multiprocessors = static_cast<u32>(gpu.multiprocessors),
        .max_threads = static_cast<u32>(kernel_->max_threads_per_block()),
        .shared_bytes = static_cast<u32>(gpu.max_shared_bytes_per_block - static_shared_bytes),
        .arena_bytes = std::min(workspace_.arena.size(), mapped ? workspace_.host_arena().size() : SIZE_MAX),
        .log_bytes = workspace_.log.size()};
    engine::Plan plan =
        engine::plan_launch(layout_, knobs_.settings(launch.stress), resources, [&](u32 threads, u32 shared_bytes) {
          const auto [known, is_new] = resident_blocks_.try_emplace({threads, shared_bytes}, 0);
          if (is_new) known->second = kernel_->resident_blocks(shape(layout_.cluster_blocks, threads, shared_bytes));
          return known->second;
        });
    if (plan.blocks == 0)
      throw Unsupported{fmt::format("its {} blocks and their memory do not fit on this GPU at once", layout_.blocks)};

    engine::Arguments& arguments = plan.arguments;
    arguments.arena = workspace_.arena.address();
    arguments.host_arena = mapped ? workspace_.host_arena().address() : 0;
    arguments.handshake = mapped ? workspace_.handshake().address() : 0;
    arguments.scratch = workspace_.scratch.address();
    arguments.totals = workspace_.output.address();
    arguments.log = workspace_.log.address();
    arguments.log_table = workspace_.log_table.address();
    arguments.iterations = static_cast<long long>(std::min<std::uint64_t>(launch.iterations, 1ULL << 60));
    arguments.cycles = static_cast<long long>(std::min(launch.time, longest_launch).count() * 1e3 * gpu.clock_khz);
    arguments.seed = static_cast<u32>(launch.seed ^ launch.seed >> 32);
    std::copy(targets_.begin(), targets_.end(), std::begin(arguments.targets));
    return plan;
  }

  [[nodiscard]] Sample collect() {
    std::vector<u64> words(result_bytes() / sizeof(u64));
    workspace_.output.read(0, std::as_writable_bytes(std::span{words}));
    engine::Totals totals{};
    std::memcpy(&totals, words.data(), sizeof totals);
    if (totals.log_entries != 0) workspace_.log_table.zero(0, workspace_.log_table.size());
    if (totals.voided != 0) return {};

    Sample sample{.rounds = totals.rounds, .target_warps = totals.target_warps};
    const std::span counts = std::span{words}.last(layout_.dense_outcomes);
    for (u32 index = 0; index < layout_.dense_outcomes; ++index) {
      if (counts[index] != 0) sample.histogram[codebook_.decode_dense(index)] += counts[index];
      sample.iterations += counts[index];
    }
    if (totals.log_entries != 0) collect_log(totals.log_entries, sample);
    return sample;
  }

  // In pieces, so that a long log needs little host memory.
  void collect_log(std::size_t entries, Sample& sample) const {
    const std::size_t entry_words = engine::log_entry_header_words + layout_.key_words;
    constexpr std::size_t piece_entries = 1U << 16;
    std::map<Outcome, std::uint64_t> warps;
    for (std::size_t first = 0; first < entries; first += piece_entries) {
      std::vector<std::uint32_t> piece(std::min(piece_entries, entries - first) * entry_words);
      workspace_.log.read(first * entry_words * sizeof(u32), std::as_writable_bytes(std::span{piece}));
      for (std::span rest{piece}; !rest.empty(); rest = rest.subspan(entry_words)) {
        const Outcome outcome = codebook_.decode_key(rest.subspan(engine::log_entry_header_words, layout_.key_words));
        sample.histogram[outcome] += rest[0];
        sample.iterations += rest[0];
        warps[outcome] += rest[1];
      }
    }
    for (const auto& [outcome, count] : warps) sample.target_warps += is_target_(outcome) ? count : 0;
  }

  Workspace& workspace_;
  Test test_;
  std::string entry_;
  engine::Layout layout_;
  Codebook codebook_;
  std::string cubin_;
  OutcomePredicate is_target_;
  GpuKnobs knobs_;
  HostRoles host_roles_;
  std::array<u32, engine::max_dense_outcomes / 32> targets_{};
  std::optional<GpuKernel> kernel_;  // loaded by the first run, on the thread that has the context
  std::map<std::pair<u32, u32>, u32> resident_blocks_;
};

class GpuBackend final : public Backend {
 public:
  GpuBackend(int ordinal, CppOptions options)
      : workspace_{ordinal}, options_{std::move(options)}, compiler_{compiler_version()} {}

  [[nodiscard]] DeviceInfo device() const override {
    const GpuProperties& gpu = workspace_.context.properties();
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return {"gpu", gpu.name, gpu.uuid, fmt::format("sm_{}", gpu.arch), gpu.driver, compiler_, host.data()};
  }

  [[nodiscard]] std::uint64_t default_iterations() const override { return 10'000'000; }

  [[nodiscard]] std::unique_ptr<Executable> prepare(const Test& test, OutcomePredicate is_target) override {
    KernelSource kernel = emit_kernel(test);
    require_support(kernel);
    require_assembles(test, workspace_.context.properties().arch);
    CompileRequest request{.source = kernel.source, .arch = workspace_.context.properties().arch};
    if (test.has_cpp_bodies()) {
      request.include_dirs = options_.include_dirs;
      request.defines = options_.defines;
      request.cacheable = false;
    }
    std::string cubin = compile_kernel(request).cubin;
    return std::make_unique<GpuExecutable>(workspace_, test, std::move(kernel), std::move(cubin), std::move(is_target));
  }

 private:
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
  CppOptions options_;
  std::string compiler_;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(int ordinal, const CppOptions& options) {
  return std::make_unique<GpuBackend>(ordinal, options);
}

}  // namespace dogcat
