#include <array>

#include "analysis/compare/diff.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"

namespace dogcat {
namespace {

using report::counted;
using report::single_line;

constexpr std::array headings{"New failures",
                              "Failed before, pass now",
                              "Other changes of status",
                              "Changes in the machine code",
                              "Newly seen outcomes",
                              "Outcomes no longer seen",
                              "Rates that changed beyond noise",
                              "Edited tests, or other macros or headers: not compared",
                              "Only in OLD",
                              "Only in NEW",
                              "Still failing",
                              "Known failures",
                              "Known to fail, but passed",
                              "Within noise: chance or the tuner could explain these"};
static_assert(headings.size() == static_cast<std::size_t>(ChangeKind::by_chance) + 1);

std::string section(const Diff& diff, ChangeKind kind, bool everything) {
  const std::size_t total = diff.count(kind);
  if (total == 0) return {};
  std::size_t limit = kind == ChangeKind::by_chance ? 10 : 40;
  if (everything || kind == ChangeKind::new_failure) limit = total;
  std::string text =
      std::string{"\n"} + headings.at(static_cast<std::size_t>(kind)) + " (" + std::to_string(total) + ")\n";
  std::size_t shown = 0;
  for (const Change& change : diff.changes) {
    if (change.kind != kind || shown++ >= limit) continue;
    const std::string device = change.device.empty() ? "" : " [" + change.device + "]";
    text += "  " + single_line(change.test + device) + "  " + single_line(change.detail) + "\n";
  }
  return text + (total > limit ? "  and " + std::to_string(total - limit) + " more: --all lists them\n" : "");
}

std::string conclusion(const Diff& diff) {
  const std::string scope = " in " + counted(diff.compared, "test") + " compared";
  switch (verdict_of(diff)) {
    case Overall::fail: return "FAIL: " + counted(diff.count(ChangeKind::new_failure), "new failure");
    case Overall::incomplete:
      return std::string{"INCOMPLETE: "} + (diff.after.complete ? "OLD" : "NEW") + " is not a whole run";
    case Overall::could_not_run:
      return diff.compared == 0 ? "COULD NOT COMPARE: no test ran in both files"
                                : "COULD NOT COMPARE: some tests could not run in NEW";
    case Overall::inconclusive:
    case Overall::pass: break;
  }
  std::string rest;
  for (const auto& [kind, words] : {std::pair{ChangeKind::still_failing, " still failing"},
                                    {ChangeKind::known_failure, " known to fail"},
                                    {ChangeKind::unexpected_pass, " passed though known to fail"},
                                    {ChangeKind::removed, " missing from NEW"}}) {
    if (diff.count(kind) > 0) rest.append("; ").append(counted(diff.count(kind), "test")).append(words);
  }
  if (diff.differences() == 0) return "No difference beyond noise" + scope + rest;
  return "No new failure; " + counted(diff.differences(), "difference") + scope + rest;
}

}  // namespace

std::string render_diff(const Diff& diff, bool everything) {
  std::string text =
      "OLD  " + single_line(headline(diff.before)) + "\nNEW  " + single_line(headline(diff.after)) + "\n";
  if (!diff.setup.empty()) text += "\nSet-up\n";
  for (const std::string& line : diff.setup) text += "  " + single_line(line) + "\n";
  for (std::size_t kind = 0; kind < headings.size(); ++kind) {
    text += section(diff, static_cast<ChangeKind>(kind), everything);
  }
  return text + "\n" + conclusion(diff) + "\n";
}

}  // namespace dogcat
