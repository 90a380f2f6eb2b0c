// profile_command.cpp: `dogcat profile`, which keeps what runs have learnt about a GPU.
#include "harness/cli/command.hpp"
#include "harness/tuning/profile.hpp"
#include "results/json.hpp"
#include "results/output_file.hpp"

namespace dogcat {
namespace {

ExitStatus make_profile(const Arguments& arguments) {
  const std::string output = arguments.one("--json").value_or("-");
  std::vector<Results> runs;
  for (const std::string& file : arguments.all("results")) runs.push_back(load_results(file));
  write_file_atomically(output, write_profile(profile_from(runs)));
  return ExitStatus::ok;
}

}  // namespace

Command profile_command() {
  return {.name = "profile",
          .summary = "Turn results into a tuning profile for 'run --profile'",
          .options = {{.name = "results",
                       .value_name = "RESULTS",
                       .help = "Result files from one GPU architecture",
                       .repeats = true,
                       .required = true},
                      {.name = "--json",
                       .value_name = "FILE",
                       .help = "Where to write the profile (default: standard output)"}},
          .examples = {"dogcat profile long-run.json --json my-gpu.json"},
          .run = make_profile};
}

}  // namespace dogcat
