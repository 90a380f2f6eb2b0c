#include "analysis/compare/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/grading/statistics.hpp"
#include "analysis/report/wording.hpp"
#include "results/consistency.hpp"

namespace dogcat {
namespace {

// A rate belongs to a device and its stress settings, and each run's tuner tries settings of its own. These are the
// ratios that are put down to noise (docs/reports.md).
constexpr double replayed_factor = 4;
constexpr double tuned_factor = 1000;

bool was_skipped(const TestResult& test) {
  return test.status == Status::skipped || test.failure == FailureKind::skipped;
}

// Being known to fail is no change of status.
std::string plain_status(const TestResult& test) { return is_unfinished(test) ? "unfinished" : to_string(test.status); }

// What would catch a reader's eye, and so is listed even where it proves nothing.
bool looks_different(const Sighting& before, const Sighting& after) {
  constexpr double striking_factor = 10;
  if ((before.count == 0) != (after.count == 0)) return true;
  return rates_differ({before.count, before.iterations, before.iterations},
                      {after.count, after.iterations, after.iterations}, striking_factor);
}

std::string sighting_text(const Sighting& sighting) {
  const std::string counts =
      report::rounded_count(sighting.count) + " in " + report::rounded_count(sighting.iterations);
  return sighting.count == 0 ? counts : report::rate_text(sighting.count, sighting.iterations) + " (" + counts + ")";
}

std::string audit_text(const Audit& audit) {
  std::string text = to_string(audit.state);
  for (const std::string& finding : audit.findings) text.append("; ").append(finding);
  return text;
}

bool audited(const TestResult& test) { return test.audit && test.audit->state != Audit::State::not_audited; }

// Compares one test's two results.
class TestComparison {
 public:
  // If `only_tool_differs`, and not the compiler, a further note is the audit's doing and no change of the code.
  TestComparison(const TestResult& before, const TestResult& after, const std::string& device, bool only_tool_differs,
                 Diff& diff)
      : before_{before}, after_{after}, device_{device}, only_tool_differs_{only_tool_differs}, diff_{diff} {}

  void run() {
    compare_status();
    if (before_.iterations == 0 || after_.iterations == 0) return;
    ++diff_.compared;
    if (code_changed()) note(ChangeKind::machine_code, audit_text(*before_.audit) + " -> " + audit_text(*after_.audit));
    compare_outcomes();
  }

 private:
  void note(ChangeKind kind, std::string detail) {
    diff_.changes.push_back({kind, after_.name, device_, std::move(detail)});
  }

  [[nodiscard]] bool code_changed() const {
    if (!audited(before_) || !audited(after_) || before_.audit == after_.audit) return false;
    const auto is_still_found = [&](const std::string& old) {
      return std::ranges::count(after_.audit->findings, old) > 0;
    };
    return !only_tool_differs_ || before_.audit->state != after_.audit->state ||
           !std::ranges::all_of(before_.audit->findings, is_still_found);
  }

  // A control that barely fires may well be silent in the next run. Tuning is no excuse here: it goes on until the
  // control fires.
  [[nodiscard]] bool control_flickered() const {
    const std::set<Status> statuses{before_.status, after_.status};
    if (statuses != std::set{Status::pass, Status::inconclusive} || code_changed()) return false;
    if (!before_.control || !after_.control || !before_.complete || !after_.complete) return false;
    return !rates_differ({before_.control->count, before_.control->iterations},
                         {after_.control->count, after_.control->iterations}, replayed_factor);
  }

  void compare_status() {
    const std::string was = plain_status(before_);
    const std::string is = plain_status(after_);
    const std::string detail = was + " -> " + is + ": " + report::finding(after_);
    diff_.no_longer_run += was_skipped(after_) && !was_skipped(before_) ? 1 : 0;
    if (is_unexpected_pass(after_)) note(ChangeKind::unexpected_pass, report::finding(after_));
    if (is_known_failure(after_)) {
      note(ChangeKind::known_failure, was == is ? report::finding(after_) : detail);
    } else if (after_.status == Status::fail) {
      const bool known = was == is && (before_.failure == after_.failure || before_.failure == FailureKind::forbidden);
      note(known ? ChangeKind::still_failing : ChangeKind::new_failure, known ? report::finding(after_) : detail);
    } else if (was == "fail" && is == "pass") {
      note(ChangeKind::fixed, detail);
    } else if (was != is) {
      diff_.newly_inconclusive += is == "inconclusive" ? 1 : 0;
      note(control_flickered() ? ChangeKind::by_chance : ChangeKind::status, detail);
    }
  }

  void compare_outcomes() {
    struct Counts {
      std::string text;
      std::uint64_t before = 0;
      std::uint64_t after = 0;
    };
    std::map<std::string, Counts> outcomes;
    // Which bytes a hybrid mixes is luck, so hybrids are compared as one class.
    const auto counts_of = [&](const OutcomeResult& outcome) -> Counts& {
      Counts& counts = outcomes[outcome.hybrid ? "hybrid" : outcome_key(outcome)];
      counts.text = outcome.hybrid ? "any hybrid" : report::outcome_text(outcome) + ", " + to_string(outcome.verdict);
      return counts;
    };
    for (const OutcomeResult& outcome : before_.outcomes) counts_of(outcome).before += outcome.count;
    for (const OutcomeResult& outcome : after_.outcomes) counts_of(outcome).after += outcome.count;
    for (const auto& [key, counts] : outcomes) {
      compare_rates(counts.text, {counts.before, before_.iterations, before_.rounds},
                    {counts.after, after_.iterations, after_.rounds});
    }
  }

  void compare_rates(const std::string& outcome, const Sighting& before, const Sighting& after) {
    const bool same_settings = before_.replayed && after_.replayed && before_.stress == after_.stress;
    const bool differ = rates_differ(before, after, same_settings ? replayed_factor : tuned_factor);
    if (!differ && !looks_different(before, after)) return;
    ChangeKind kind = ChangeKind::rate;
    if (before.count == 0) kind = ChangeKind::newly_seen;
    if (after.count == 0) kind = ChangeKind::no_longer_seen;
    note(differ ? kind : ChangeKind::by_chance, outcome + ": " + sighting_text(before) + " -> " + sighting_text(after));
  }

  const TestResult& before_;
  const TestResult& after_;
  const std::string& device_;
  bool only_tool_differs_;
  Diff& diff_;
};

// The old device that a new one is compared with: itself, else one of its model, else the only one.
// Of a card that ran under several compilers, that with the same.
std::optional<int> baseline_for(const DeviceInfo& device, const std::vector<DeviceInfo>& old_devices) {
  const auto likeness = [&](const DeviceInfo& old) {
    if (old == device) return 8;
    const bool is_same_card = !device.uuid.empty() && old.uuid == device.uuid;
    const int hardware = is_same_card ? 3 : old.name != device.name ? 0 : old.host == device.host ? 2 : 1;
    return hardware == 0 ? 0 : 2 * hardware + (old.compiler == device.compiler ? 1 : 0);
  };
  const auto best = std::max_element(old_devices.begin(), old_devices.end(), [&](const auto& left, const auto& right) {
    return likeness(left) < likeness(right);
  });
  if (best == old_devices.end() || (likeness(*best) == 0 && old_devices.size() > 1)) return std::nullopt;
  return static_cast<int>(best - old_devices.begin());
}

void describe_setup(const DeviceInfo& before, const DeviceInfo& after, const std::string& prefix, Diff& diff) {
  for (const auto& [name, field] : {std::pair{"kind", &DeviceInfo::kind},
                                    {"device", &DeviceInfo::name},
                                    {"uuid", &DeviceInfo::uuid},
                                    {"architecture", &DeviceInfo::arch},
                                    {"driver", &DeviceInfo::driver},
                                    {"compiler", &DeviceInfo::compiler}}) {
    if (before.*field == after.*field) continue;
    diff.setup.push_back(fmt::format("{}{}: {} -> {}", prefix, name, before.*field, after.*field));
  }
}

// The old file's tests, and which of them have found a partner.
class Baseline {
 public:
  explicit Baseline(const Results& results) {
    for (const TestResult& test : results.tests) {
      by_hash_[test.hash][test.build_hash].try_emplace({test.device, test.name}, &test);
      by_name_.try_emplace({test.device, test.name}, &test);
    }
  }

  // Shards land on other cards from run to run, so any card of the same model will do if `device` lacks the test.
  const TestResult* take_partner(const TestResult& test, int device, const std::vector<DeviceInfo>& devices) {
    const auto found = by_hash_.find(test.hash);
    if (found == by_hash_.end()) return nullptr;
    const auto& builds = found->second;
    auto build = builds.find(test.build_hash);
    // A file from before the field cannot tell, and is taken to agree.
    if (build == builds.end()) build = test.build_hash.empty() ? builds.begin() : builds.find("");
    if (build == builds.end()) return nullptr;
    const Index& candidates = build->second;
    auto partner = candidates.find({device, test.name});
    if (partner == candidates.end()) partner = candidates.lower_bound({device, ""});
    if (partner == candidates.end() || partner->first.first != device) {
      partner = std::find_if(candidates.begin(), candidates.end(), [&](const auto& entry) {
        const DeviceInfo& other = devices.at(entry.first.first);
        const DeviceInfo& own = devices.at(device);
        return other.name == own.name && (other.uuid != own.uuid || other.compiler == own.compiler);
      });
    }
    return partner == candidates.end() ? nullptr : *taken_.insert(partner->second).first;
  }

  const TestResult* take_namesake(const TestResult& test, int device) {
    const auto found = by_name_.find({device, test.name});
    return found == by_name_.end() ? nullptr : *taken_.insert(found->second).first;
  }

  [[nodiscard]] bool taken(const TestResult& test) const { return taken_.contains(&test); }

 private:
  using Index = std::map<std::pair<int, std::string>, const TestResult*>;
  std::map<std::string, std::map<std::string, Index>> by_hash_;  // and then by build hash
  Index by_name_;
  std::set<const TestResult*> taken_;
};

std::vector<std::string> addresses_of(const std::vector<DeviceInfo>& devices, bool needed) {
  std::vector<std::string> labels = report::device_labels(devices);
  for (std::size_t index = 0; index < labels.size(); ++index) {
    labels[index] = needed ? report::device_address(labels[index], devices[index]) : "";
  }
  return labels;
}

// One shard is a whole run only beside the same shard.
Summary summarize_against(const Results& results, const Results& other) {
  Summary summary = summarize(results);
  const std::string missing = describe_missing_shards(results.runs);
  if (!summary.complete || missing.empty() || missing == describe_missing_shards(other.runs)) return summary;
  summary.complete = false;
  summary.reason = missing;
  summary.overall = std::min(summary.overall, Overall::incomplete);
  return summary;
}

void note_unmatched(const TestResult& test, bool edited, const std::string& device, Diff& diff) {
  const std::string detail = report::status_word(test) + ": " + report::finding(test);
  ChangeKind kind = edited ? ChangeKind::edited : ChangeKind::added;
  if (test.status == Status::fail) kind = test.known_failure ? ChangeKind::known_failure : ChangeKind::new_failure;
  diff.changes.push_back({kind, test.name, device, detail});
  diff.newly_inconclusive += test.status == Status::inconclusive ? 1 : 0;
}

}  // namespace

std::size_t Diff::count(ChangeKind kind) const {
  return std::count_if(changes.begin(), changes.end(), [&](const Change& change) { return change.kind == kind; });
}

std::size_t Diff::differences() const {
  return changes.size() - count(ChangeKind::still_failing) - count(ChangeKind::known_failure) -
         count(ChangeKind::unexpected_pass) - count(ChangeKind::by_chance);
}

Diff diff_results(const Results& before, const Results& after) {
  Diff diff{.before = summarize_against(before, after), .after = summarize_against(after, before)};
  if (before.tool.version != after.tool.version) {
    diff.setup.push_back("dogcat: " + before.tool.version + " -> " + after.tool.version);
  }
  const bool fleet = before.devices.size() > 1 || after.devices.size() > 1;
  const std::vector<std::string> addresses = addresses_of(after.devices, fleet);
  std::vector<std::optional<int>> baselines;
  for (std::size_t index = 0; index < after.devices.size(); ++index) {
    const auto old = baselines.emplace_back(baseline_for(after.devices[index], before.devices));
    if (old) describe_setup(before.devices[*old], after.devices[index], fleet ? addresses[index] + ": " : "", diff);
  }

  Baseline baseline{before};
  for (const TestResult& test : after.tests) {
    const std::optional<int> device = baselines.at(test.device);
    if (const TestResult* partner = device ? baseline.take_partner(test, *device, before.devices) : nullptr) {
      const bool only_tool_differs = before.tool != after.tool &&
                                     before.devices.at(partner->device).compiler == after.devices[test.device].compiler;
      TestComparison{*partner, test, addresses[test.device], only_tool_differs, diff}.run();
    } else {
      note_unmatched(test, device && baseline.take_namesake(test, *device) != nullptr, addresses[test.device], diff);
    }
  }
  const std::vector<std::string> old_addresses = addresses_of(before.devices, fleet);
  for (const TestResult& test : before.tests) {
    if (baseline.taken(test)) continue;
    diff.no_longer_run += was_skipped(test) ? 0 : 1;
    diff.changes.push_back({ChangeKind::removed, test.name, old_addresses.at(test.device), report::status_word(test)});
  }
  std::stable_sort(diff.changes.begin(), diff.changes.end(),
                   [](const Change& left, const Change& right) { return left.kind < right.kind; });
  return diff;
}

Overall verdict_of(const Diff& diff) {
  if (diff.count(ChangeKind::new_failure) > 0) return Overall::fail;
  if (!diff.before.complete || !diff.after.complete) return Overall::incomplete;
  if (diff.after.errors > 0 || !diff.after.reason.empty() || diff.compared == 0) return Overall::could_not_run;
  return diff.newly_inconclusive + diff.no_longer_run > 0 ? Overall::inconclusive : Overall::pass;
}

}  // namespace dogcat
