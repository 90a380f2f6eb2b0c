#include "harness/cli/run/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "analysis/report/escape.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/device_choice.hpp"
#include "harness/cli/run/build_hash.hpp"
#include "harness/cli/run/compilers.hpp"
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

std::string fingerprint(const std::vector<Test>& tests, const std::vector<std::string>& build_hashes) {
  std::uint64_t hash = hash_bytes("");
  for (std::size_t index = 0; index < tests.size(); ++index) {
    hash = hash_bytes(tests[index].name + '\n' + hash_test(tests[index]), hash);
    if (build_hashes[index] != plain_build) hash = hash_bytes(build_hashes[index], hash);
  }
  return fmt::format("{:016x}", hash);
}

// No error: one list may serve several selections, and a slip excuses no failure.
void note_unused(const std::vector<KnownFailure>& known, const std::string& file, const std::vector<Test>& tests) {
  std::vector<const KnownFailure*> unused;
  for (const KnownFailure& entry : known) {
    const auto listed = [&](const Test& test) { return entry.pattern.matches(test.name, test.file); };
    if (std::ranges::none_of(tests, listed)) unused.push_back(&entry);
  }
  if (unused.empty()) return;
  std::cerr << report::single_line(fmt::format("dogcat: {}:{}: '{}' matches no selected test", file, unused[0]->line,
                                               unused[0]->pattern.text()))
            << (unused.size() > 1 ? fmt::format(", nor do {} more", unused.size() - 1) : "") << '\n';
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

void RunPlan::annotate(std::size_t job, TestResult& result) const {
  result.build_hash = build_hashes.at(job);
  result.known_failure.reset();
  expectations.apply(result);
}

RunPlan plan_run(const Arguments& arguments) {
  RunPlan plan{.options = campaign_options(arguments),
               .nvrtcs = chosen_nvrtcs(arguments),
               .expectations = expectations_of(arguments),
               .deadline = duration_option(arguments, "--deadline").value_or(default_deadline)};
  const Shard shard = chosen_shard(arguments);
  std::vector<Test> tests = selected_tests(arguments, {"core"});
  static_cast<void>(parse_device_choice(devices_option(), arguments.one("--device").value_or("0")));
  if (const auto& known = plan.expectations.known_failures)
    note_unused(*known, *arguments.one("--known-failures"), tests);
  const CppOptions cpp = cpp_options(arguments);
  std::vector<std::string> build_hashes;
  build_hashes.reserve(tests.size());
  for (const Test& test : tests) build_hashes.push_back(build_hash(test, cpp));

  RunInfo run = new_run();
  run.selection = fingerprint(tests, build_hashes);
  if (arguments.has("--shard")) run.shard = fmt::format("{}/{}", shard.index, shard.count);
  plan.header = {.tool = this_tool(), .command = arguments.command_line, .seed = plan.options.seed, .runs = {run}};

  // Dealt like cards, since neighbours in a family cost about the same.
  for (std::size_t i = shard.index - 1; i < tests.size(); i += shard.count) {
    plan.jobs.push_back({std::move(tests[i])});
    plan.build_hashes.push_back(build_hashes[i]);
  }
  if (plan.jobs.empty()) {
    throw InputError{fmt::format("shard {} is empty: there are fewer tests ({}) than shards", run.shard, tests.size()),
                     "use fewer shards"};
  }
  return plan;
}

}  // namespace dogcat
