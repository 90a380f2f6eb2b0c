#include "analysis/report/svg.hpp"

#include <algorithm>
#include <cctype>

#include "analysis/grading/summary.hpp"
#include "analysis/report/chart.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"

namespace dogcat {

void render_svg_files(const Results& results,
                      const std::function<void(const std::string& name, const std::string& content)>& write) {
  const std::vector<std::string> labels = report::device_labels(results.devices);
  std::map<std::string, int> uses;
  const auto emit = [&](const std::string& stem, std::optional<int> device, const report::Chart& chart,
                        const std::string& caption) {
    std::string name = report::file_name(stem);
    if (device && labels.size() > 1) name += ".device" + std::to_string(*device);
    std::string folded = name;
    std::transform(folded.begin(), folded.end(), folded.begin(), [](unsigned char c) { return std::tolower(c); });
    // file_name() never gives a tilde, so a numbered name cannot meet another test's.
    if (const int use = ++uses[folded]; use > 1) name += "~" + std::to_string(use);
    write(name + ".svg", report::standalone_svg(chart, caption + (device ? labels.at(*device) : "predicted")));
  };

  const std::string warning = summarize(results).complete ? "" : "INCOMPLETE RUN · ";
  for (const TestResult& test : results.tests) {
    if (test.iterations == 0) continue;
    emit(test.name, test.device, report::outcome_chart(test),
         warning + report::status_word(test) + " · " + report::rounded_count(test.iterations) + " iterations · ");
  }
  for (const Measurement& measurement : results.measurements) {
    for (const report::Chart& chart : report::measurement_charts(measurement, results.measurements)) {
      emit(measurement.name + "-" + chart.title, measurement.device, chart, "");
    }
  }
}

}  // namespace dogcat
