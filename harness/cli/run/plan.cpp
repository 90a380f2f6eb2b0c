#include "harness/cli/run/plan.hpp"

#include <fmt/format.h>

#include "harness/cli/common_options.hpp"
#include "harness/worker/device_run.hpp"
#include "litmus/support/hash.hpp"
#include "litmus/syntax/printer.hpp"
#include "results/consistency.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

Shard chosen_shard(const Arguments& arguments) {
  const std::string text = arguments.one("--shard").value_or("1/1");
  if (const std::optional<Shard> shard = read_shard(text)) return *shard;
  throw InputError{"--shard cannot be '" + text + "'", "write I/N with I from 1 to N, such as 2/8"};
}

std::string fingerprint(const std::vector<Test>& tests) {
  std::uint64_t hash = hash_bytes("");
  for (const Test& test : tests) hash = hash_bytes(test.name + '\n' + hash_test(test), hash);
  return fmt::format("{:016x}", hash);
}

CampaignOptions campaign_options(const Arguments& arguments) {
  CampaignOptions options{.iterations = count_option(arguments, "--iterations"),
                          .time = duration_option(arguments, "--time"),
                          .budget = duration_option(arguments, "--budget"),
                          .seed = count_option(arguments, "--seed").value_or(1),
                          .profile_file = arguments.one("--profile").value_or(""),
                          .replay_file = arguments.one("--replay").value_or("")};
  if (options.iterations == 0) throw InputError{"--iterations must be at least 1"};
  check_campaign_files(options);
  return options;
}

}  // namespace

RunPlan plan_run(const Arguments& arguments) {
  RunPlan plan{.options = campaign_options(arguments),
               .deadline = duration_option(arguments, "--deadline").value_or(default_deadline)};
  const Shard shard = chosen_shard(arguments);
  std::vector<Test> tests = selected_tests(arguments, {"core"});

  RunInfo run = new_run();
  run.selection = fingerprint(tests);
  if (arguments.has("--shard")) run.shard = fmt::format("{}/{}", shard.index, shard.count);
  plan.header = {.tool = this_tool(), .command = arguments.command_line, .seed = plan.options.seed, .runs = {run}};

  // Dealt like cards, since neighbours in a family cost about the same.
  for (std::size_t i = shard.index - 1; i < tests.size(); i += shard.count) plan.jobs.push_back({std::move(tests[i])});
  if (plan.jobs.empty()) {
    throw InputError{fmt::format("shard {} is empty: there are fewer tests ({}) than shards", run.shard, tests.size()),
                     "use fewer shards"};
  }
  return plan;
}

}  // namespace dogcat
