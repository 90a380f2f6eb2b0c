#include "harness/measure/fix_cost.hpp"

#include <gtest/gtest.h>

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// Runs as many iterations a launch as the test's name says, or declines the test.
class ScriptedBackend : public Backend {
 public:
  [[nodiscard]] DeviceInfo device() const override { return {}; }
  [[nodiscard]] std::uint64_t default_iterations() const override { return 1; }
  [[nodiscard]] std::unique_ptr<Executable> prepare(const dogcat::Test& test, OutcomePredicate /*is_target*/) override {
    if (test.name == "unsupported") throw Unsupported{"no textures here"};
    return std::make_unique<Scripted>(std::stoull(test.name), launches);
  }

  std::vector<std::uint64_t> launches;

 private:
  class Scripted : public Executable {
   public:
    Scripted(std::uint64_t iterations, std::vector<std::uint64_t>& log) : iterations_{iterations}, log_{log} {}
    [[nodiscard]] std::vector<Knob> knobs() const override { return {}; }
    [[nodiscard]] std::optional<Audit> audit() const override { return {}; }
    [[nodiscard]] Sample run(const Launch& /*launch*/) override {
      log_.push_back(iterations_);
      return {.iterations = iterations_};
    }

   private:
    std::uint64_t iterations_;
    std::vector<std::uint64_t>& log_;
  };
};

TEST(FixCost, TestsTakeTurnsAndOneThatCannotRunSaysWhy) {
  ScriptedBackend backend;
  std::vector<dogcat::Test> tests;
  for (const char* name : {"5", "unsupported", "0"}) tests.emplace_back().name = name;
  const std::vector<Speed> speeds = measure_speeds(backend, tests, Seconds{0.001});

  ASSERT_EQ(backend.launches.size(), 2U * (speed_launches + 1));
  for (std::size_t at = 0; at < backend.launches.size(); ++at) EXPECT_EQ(backend.launches[at], at % 2 == 0 ? 5U : 0U);
  EXPECT_GT(speeds[0].slowest, 0);
  EXPECT_LE(speeds[0].slowest, speeds[0].median);
  EXPECT_LE(speeds[0].median, speeds[0].fastest);
  EXPECT_EQ(speeds[1].problem, "no textures here");
  EXPECT_EQ(speeds[2].problem, "every launch was voided");
}

}  // namespace
}  // namespace dogcat
