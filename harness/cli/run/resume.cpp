#include "harness/cli/run/resume.hpp"

#include <fmt/format.h>

#include <map>

#include "harness/cli/parser.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

[[noreturn]] void refuse(const std::string& difference) {
  throw InputError{"--resume: the result file holds a different run: " + difference,
                   "repeat that run's command, or leave out --resume to replace the file"};
}

std::string spelt(const Arguments& arguments, const std::string& option) {
  if (!arguments.has(option)) return "no " + option;
  return option == "--fail-on-skip" ? option : fmt::format("{} {}", option, join(arguments.all(option), " "));
}

}  // namespace

void require_same_run(const Results& earlier, const Results& now, const Command& command, const Arguments& arguments) {
  if (earlier.runs.size() != 1 || earlier.command.size() < 2 || earlier.command[1] != command.name) {
    refuse("it was not written by 'dogcat run'");
  }
  if (earlier.tool != now.tool) {
    refuse(fmt::format("it was made by dogcat {} {}", earlier.tool.version, earlier.tool.revision));
  }
  const Arguments before = parse_arguments(command, earlier.command);
  for (const char* option : {"--iterations", "--time", "--budget", "--seed", "--shard", "--profile", "--replay",
                             "--fail-on-skip", "--nvrtc", "-I", "-D"}) {
    if (before.all(option) != arguments.all(option)) {
      refuse(fmt::format("it had {}, and this one has {}", spelt(before, option), spelt(arguments, option)));
    }
  }
  if (earlier.runs.front().selection != now.runs.front().selection) {
    refuse("it has other tests, or they or their headers were edited");
  }
}

void require_same_devices(const Results& earlier, const std::vector<DeviceInfo>& now) {
  if (earlier.devices.size() != now.size()) refuse("it ran on another number of devices");
  for (const TestResult& test : earlier.tests) {
    const auto index = static_cast<std::size_t>(test.device);
    if (index >= now.size()) refuse("a result names a device that the run did not have");
    const DeviceInfo& device = earlier.devices[index];
    if (device == now[index]) continue;
    std::vector<std::string> facts{device.name, device.uuid, device.driver, device.compiler, device.host};
    std::erase(facts, "");
    refuse(fmt::format("it ran on {}", join(facts, ", ")));
  }
}

std::vector<std::optional<TestResult>> earlier_results(const Results& earlier, int device, std::span<const Job> jobs) {
  std::map<std::string, const TestResult*> latest;
  for (const TestResult& test : earlier.tests) {
    if (test.device == device) latest[test.name] = &test;
  }
  std::vector<std::optional<TestResult>> results(jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (const auto found = latest.find(jobs[job].test.name); found != latest.end()) results[job] = *found->second;
  }
  return results;
}

}  // namespace dogcat
