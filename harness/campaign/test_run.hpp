// test_run.hpp: one test under way: its control first, to find the stress, and then the test under that stress.
#pragma once

#include "harness/campaign/budget.hpp"
#include "harness/campaign/preparation.hpp"
#include "harness/campaign/sampler.hpp"

namespace dogcat {

// A result that says what the test is, and nothing yet of how it went.
[[nodiscard]] TestResult describe_test(const Test& test);

class TestRun {
 public:
  // What it learns goes into `experience`. With `replay`, it runs under those settings and tunes nothing.
  TestRun(const Test& test, PreparedTest prepared, Profile& experience, std::optional<StressSettings> replay,
          std::uint64_t seed);

  // May be called again, to go on. `control_patience` is the most time that controls may take in this call.
  void run(const Effort& effort, Seconds control_patience, const Interruption& interrupted);

  [[nodiscard]] TestResult result() const;
  [[nodiscard]] const Yield& total() const { return sampler_.total(); }
  [[nodiscard]] Standing standing(std::uint64_t default_iterations) const;
  // It is inconclusive for a reason that more iterations, of it or its controls, could remove.
  [[nodiscard]] bool wants_more_time() const;
  [[nodiscard]] bool exhausted() const { return sampler_.full(); }

 private:
  struct ControlSampler {
    Control control;
    Sampler sampler;
  };

  void add_controls(std::vector<PreparedControl> controls);
  bool add_spare_controls();  // false if they are not ready
  void find_control(const Effort& effort, Seconds patience, const Interruption& interrupted);
  [[nodiscard]] double straying_share(const Effort& effort) const;
  [[nodiscard]] std::optional<Trial> control_setting(const Sampler& control) const;
  [[nodiscard]] double expected_sightings() const;
  void remember(const Sampler& sampler);

  const Test* test_;
  std::string shape_;
  Judge judge_;
  std::optional<Audit> audit_;
  bool is_folded_;
  Profile* experience_;
  std::optional<StressSettings> replay_;
  Sampler sampler_;
  std::uint64_t seed_;
  std::vector<ControlSampler> controls_;
  SpareControls spare_controls_;
  bool awaits_spares_ = false;
  std::size_t chosen_ = 0;       // among the controls
  std::optional<Trial> stress_;  // under which it fired; what followed() counts ran under it
};

}  // namespace dogcat
