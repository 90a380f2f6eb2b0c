// The back end that runs a test's threads as host threads. Its counts describe the CPU, and say nothing of any GPU.
#include <sys/utsname.h>

#include <fstream>

#include "harness/backend.hpp"
#include "harness/cpu/race.hpp"
#include "kernels/emit/barriers.hpp"
#include "kernels/emit/runnable.hpp"
#include "kernels/frontend/frontend.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

// AArch64 kernels give no name.
std::string processor_name() {
  std::ifstream info{"/proc/cpuinfo"};
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unnamed processor";
}

// The host knows no scopes, and makes a weak access as it does a relaxed one.
Test as_the_host_runs_it(Test test) {
  test.spelling = Spelling::ptx;
  for (Thread& thread : test.threads) {
    for (Instruction& step : thread.code) {
      step.scope = Scope::sys;
      if (step.accesses_memory()) step.order = std::max(step.order, Order::relaxed);
    }
  }
  return test;
}

class CpuExecutable final : public Executable {
 public:
  explicit CpuExecutable(const Test& test)
      : batch_{with_barriers_as_flags(test), observables(test)}, code_{hash_test(as_the_host_runs_it(test))} {}

  [[nodiscard]] std::vector<Knob> knobs() const override { return cpu::stress_knobs(); }
  [[nodiscard]] std::optional<Audit> audit() const override { return std::nullopt; }
  [[nodiscard]] std::string machine_code() const override { return code_; }
  [[nodiscard]] Sample run(const Launch& launch) override {
    // A copy, so that the many tests that wait their turn under a budget hold no memory for instances.
    cpu::Batch batch = batch_;
    return cpu::race(batch, launch, batch_size_);
  }
  [[nodiscard]] std::optional<HangResult> confirm_hang(const Launch& launch) override {
    cpu::Batch batch = batch_;
    return cpu::find_hang(batch, launch, batch_size_);
  }

 private:
  const cpu::Batch batch_;
  std::string code_;
  std::size_t batch_size_ = 256;  // small until it is known how long the test spins
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(CppOptions options) : options_{std::move(options)} {}

  [[nodiscard]] DeviceInfo device() const override {
    utsname system{};
    uname(&system);
    return {.kind = "cpu", .name = processor_name(), .arch = system.machine, .host = system.nodename};
  }

  [[nodiscard]] std::uint64_t default_iterations() const override { return 100'000; }

  // No kernel runs here, but one that the model fails is a failure all the same.
  [[nodiscard]] Test compile(const Test& test) const override {
    return test.launches.empty() || test.code || test.problem ? test : with_workload(test, options_);
  }

  [[nodiscard]] std::unique_ptr<Executable> prepare(const Test& test, OutcomePredicate /*is_target*/) override {
    if (!test.launches.empty()) throw Unsupported{"a kernel runs only on a GPU"};
    if (test.about_compiler) throw Unsupported{"it is about the CUDA compiler, which a run on the CPU does not use"};
    require_runnable_instructions(test);
    return std::make_unique<CpuExecutable>(test);
  }

 private:
  CppOptions options_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const CppOptions& options) { return std::make_unique<CpuBackend>(options); }

}  // namespace dogcat
