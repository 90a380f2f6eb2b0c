#include "analysis/report/csv.hpp"

#include <fmt/format.h>

#include "analysis/grading/summary.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

using report::csv_field;

std::string outcome_fields(const OutcomeResult& outcome) {
  return fmt::format("{},{},{},{},{},{},{}", csv_field(report::state_text({.state = outcome.state})),
                     csv_field(join(outcome.timed_out, " ")), csv_field(outcome.words), outcome.count,
                     to_string(outcome.verdict), outcome.hybrid, outcome.matches_condition);
}

}  // namespace

std::string render_csv(const Results& results) {
  const bool complete = summarize(results).complete;
  std::string text =
      "test,hash,device,device_kind,device_name,device_uuid,run_complete,status,iterations,rounds,"
      "state,timed_out,words,count,verdict,hybrid,matches_condition\r\n";
  for (const TestResult& test : results.tests) {
    const DeviceInfo& device = results.devices.at(static_cast<std::size_t>(test.device));
    const std::string test_fields =
        fmt::format("{},{},{},{},{},{},{},{},{},{},", csv_field(test.name), csv_field(test.hash), test.device,
                    csv_field(device.kind), csv_field(device.name), csv_field(device.uuid), complete,
                    report::status_word(test), test.iterations, test.rounds);
    if (test.outcomes.empty() && test.unseen.empty()) text.append(test_fields).append(",,,,,,\r\n");
    for (const auto* outcomes : {&test.outcomes, &test.unseen}) {
      for (const auto& outcome : *outcomes) text.append(test_fields).append(outcome_fields(outcome)).append("\r\n");
    }
  }
  return text;
}

}  // namespace dogcat
