// backend.hpp: what the scheduler needs from something that runs tests, a GPU or the host's own threads.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/toolchain/cpp_options.hpp"
#include "litmus/ir/outcome.hpp"
#include "results/results.hpp"

namespace dogcat {

using Seconds = std::chrono::duration<double>;

// One stress setting that the tuner may turn.
struct Knob {
  std::string name;
  std::vector<std::int64_t> values;  // the first is the default; a value listed twice is drawn twice as often
  std::vector<std::string> needs;    // if not empty, it has no effect while all of these are at their defaults
  std::string family;                // knobs that pay only when turned together share one
};

// A launch ends at whichever limit comes first, and runs at least one iteration.
struct Launch {
  StressSettings stress;  // a missing knob takes its default, an unknown one is ignored
  std::uint64_t seed = 1;
  Seconds time{0.001};
  std::uint64_t iterations = std::numeric_limits<std::uint64_t>::max();  // never exceeded
};

struct Sample {
  Histogram histogram;
  std::uint64_t iterations = 0;    // the histogram's sum; 0 if the launch was voided
  std::uint64_t rounds = 0;        // independent trials
  std::uint64_t target_warps = 0;  // warps with a target outcome in some lane; 0 on a CPU
};

using OutcomePredicate = std::function<bool(const Outcome&)>;

// A test made ready for one back end.
class Executable {
 public:
  virtual ~Executable() = default;
  [[nodiscard]] virtual std::vector<Knob> knobs() const = 0;
  // What audit() will disassemble, so that this can be done for many tests at once.
  [[nodiscard]] virtual std::vector<std::string_view> cubins_to_audit() const { return {}; }
  [[nodiscard]] virtual std::optional<Audit> audit() const = 0;  // empty if no compiler was involved
  // Two tests with the same cannot be told apart by running them. Empty if it is not known.
  [[nodiscard]] virtual std::string machine_code() const { return {}; }
  // One GPU plays several of the test's.
  [[nodiscard]] virtual bool is_folded() const { return false; }
  // The shortest launch that says something about a stress setting.
  [[nodiscard]] virtual Seconds trial_time() const { return Seconds{0.003}; }
  // Only on the thread that made the back end. Throws Unsupported, DeviceFault or RunError.
  [[nodiscard]] virtual Sample run(const Launch& launch) = 0;
  // Runs like `launch`, in which a spin ran out, but waits far longer. Empty unless some instance then stood still,
  // with every thread finished or waiting. Its iterations are in no histogram. Throws as run() does.
  [[nodiscard]] virtual std::optional<HangResult> confirm_hang(const Launch& /*launch*/) { return std::nullopt; }
};

class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual DeviceInfo device() const = 0;
  // What a test runs for when the user sets no limit.
  [[nodiscard]] virtual std::uint64_t default_iterations() const = 0;
  // Bodies and launches with their workload, as this device would run them. Safe to call from many threads.
  [[nodiscard]] virtual Test compile(const Test& test) const { return test; }
  // Safe to call from many threads, and while another test runs. Throws Unsupported with the reason, or RunError.
  [[nodiscard]] virtual std::unique_ptr<Executable> prepare(const Test& test, OutcomePredicate is_target) = 0;
};

[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(const CppOptions& options = {});
// Throws RunError that says what is missing. If it `folds_gpus`, this GPU plays all that a test names.
[[nodiscard]] std::unique_ptr<Backend> make_gpu_backend(int ordinal, const CppOptions& options,
                                                        bool folds_gpus = false);

}  // namespace dogcat
