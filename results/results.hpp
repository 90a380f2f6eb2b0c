// results.hpp: what a run's results are. Plain data that mirrors the JSON file, readable without the tests themselves.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "litmus/ir/audit.hpp"
#include "litmus/mutate/control_kind.hpp"
#include "results/answer.hpp"

namespace dogcat {

enum class Verdict : std::uint8_t { sequential, weak, forbidden, unspecified };
enum class Status : std::uint8_t { pass, fail, inconclusive, skipped, error };
enum class FailureKind : std::uint8_t { skipped, forbidden, claim, hang, model };

// As files spell them, in the order of the enumerators.
inline constexpr std::array verdict_names{"sequential", "weak", "forbidden", "unspecified"};
inline constexpr std::array status_names{"pass", "fail", "inconclusive", "skipped", "error"};
inline constexpr std::array failure_kind_names{"skipped", "forbidden", "claim", "hang", "model"};

[[nodiscard]] std::string to_string(Verdict verdict);
[[nodiscard]] std::string to_string(Status status);
[[nodiscard]] std::string to_string(FailureKind kind);

// Stress knobs by name.
using StressSettings = std::map<std::string, std::int64_t>;

struct HybridByte {
  std::uint8_t value = 0;
  std::string origin;  // "dog", "cat", "initial", a thread ("P0"), or "nothing"
  bool operator==(const HybridByte&) const = default;
};

struct HybridValue {
  std::string name;               // "P1:r0", or "P1:r0,P1:r1" for registers taken together
  std::vector<HybridByte> bytes;  // lowest address first
  bool operator==(const HybridValue&) const = default;
};

struct OutcomeResult {
  std::vector<std::pair<std::string, std::string>> state;
  std::vector<std::string> timed_out;  // "P1"
  std::uint64_t count = 0;             // 0 in TestResult::unseen
  Verdict verdict = Verdict::unspecified;
  bool hybrid = false;
  std::vector<HybridValue> hybrids;
  bool matches_condition = false;
  std::string words;  // the test's own name for this outcome, if it has one
  bool operator==(const OutcomeResult&) const = default;
};

// A weakened twin of a test, run under the same stress.
struct ControlResult {
  ControlKind kind = ControlKind::weakened;
  std::string change;  // completes "0 in 4e9; ...": "without the fences"
  std::string source;
  std::uint64_t iterations = 0;
  std::uint64_t count = 0;  // of the outcome that the test itself must not show
  double seconds = 0;
  StressSettings stress;
  bool operator==(const ControlResult&) const = default;
};

// The outcomes that the test asks about: those that answer `exists`, or break its claim.
struct TargetResult {
  bool allowed = false;  // the model does not rule all of them out
  std::optional<Answer> answer;
  std::uint64_t count = 0;
  std::uint64_t warps = 0;                 // warps with at least one such lane
  std::optional<double> rate_upper_bound;  // if unseen: 95% bound on the chance that a round shows one
  std::optional<double> first_seconds;     // if seen: how long the test had run by the end of the first such launch
  bool operator==(const TargetResult&) const = default;
};

// Spins that ran out again when they were given far longer, with every other thread finished or waiting too.
struct HangResult {
  std::vector<std::string> threads;  // "P1"
  std::uint64_t count = 0;           // of such instances, which are not among the test's iterations
  std::uint64_t polls = 0;           // that each spin was given
  bool operator==(const HangResult&) const = default;
};

struct LineRemark {
  std::string level;  // "error", "warning" or "note"
  std::string text;
  bool operator==(const LineRemark&) const = default;
};

// A line of a kernel that the model has something to say about, or one near it.
struct AnnotatedLine {
  std::string file;  // empty for a built-in test
  int line = 0;
  std::string code;  // empty too if the file could not be read
  std::vector<LineRemark> remarks;
  bool operator==(const AnnotatedLine&) const = default;
};

struct TestResult {
  std::string name;
  std::string description;
  std::string file;
  std::string hash;
  std::string build_hash;  // for C++: identifies its macros and headers. Empty if unknown
  std::string source;
  std::string condition;  // with its quantifier
  std::string shape;      // the key under which tuning profiles keep settings
  std::map<std::string, std::string> params;
  int device = 0;  // index into Results::devices
  Status status = Status::error;
  std::string reason;                        // why, for every status but pass
  std::optional<FailureKind> failure;        // for fail
  std::string explanation;                   // for fail: what rules the outcome out
  std::vector<AnnotatedLine> source_lines;   // for a kernel that the model fails; by file and line
  std::optional<std::string> known_failure;  // the user expects it to fail, and has noted this
  bool complete = true;                      // false if the run stopped in the middle of this test
  std::uint64_t iterations = 0;
  std::uint64_t rounds = 0;  // independent trials; the instances of one round are correlated
  double seconds = 0;
  StressSettings stress;  // the best settings found
  bool replayed = false;  // it kept to `stress`. The counts of a tuned test include all that the tuner tried
  bool folded = false;    // one GPU played all of the test's
  TargetResult target;
  std::optional<ControlResult> control;
  std::optional<HangResult> hang;
  std::optional<Audit> audit;
  std::vector<OutcomeResult> outcomes;  // seen; the counts sum to `iterations`
  std::vector<OutcomeResult> unseen;    // allowed by the model, and not seen
  bool operator==(const TestResult&) const = default;
};

struct DeviceInfo {
  std::string kind;  // "gpu" or "cpu"
  std::string name;
  std::string uuid;
  std::string arch;
  std::string driver;
  std::string compiler;
  std::string host;
  bool operator==(const DeviceInfo&) const = default;
};

struct MeasurementRow {
  std::string group;  // rows of one group belong on one chart
  std::string label;
  std::map<std::string, std::string> params;
  std::string unit;
  std::optional<double> predicted;
  std::optional<double> median;  // absent, like the quartiles, if nothing was measured
  std::optional<double> lower_quartile;
  std::optional<double> upper_quartile;
  int samples = 0;
  bool operator==(const MeasurementRow&) const = default;
};

struct Measurement {
  std::string name;           // "banks" or "zero-add"
  std::optional<int> device;  // absent for a prediction alone
  std::vector<MeasurementRow> rows;
  bool operator==(const Measurement&) const = default;
};

struct ToolInfo {
  std::string name = "dogcat";
  std::string version;
  std::string revision;
  bool operator==(const ToolInfo&) const = default;
};

// One invocation of the program. A merged file lists several.
struct RunInfo {
  std::string id;                 // random, so that `merge` can refuse to count a run twice
  std::string started;            // ISO 8601, UTC
  std::optional<double> seconds;  // wall time so far, over all attempts
  std::string shard;              // "2/8", or empty
  std::string selection;  // with `shard`: identifies the tests before they were split, so that only siblings add up
  // Set by `merge`, since the file's own fields of these names then speak of the merge.
  std::vector<std::string> command;
  std::optional<std::uint64_t> seed;
  std::optional<bool> complete;
  bool operator==(const RunInfo&) const = default;
};

struct Results {
  ToolInfo tool;
  std::vector<std::string> command;
  std::uint64_t seed = 1;
  bool complete = false;
  std::vector<RunInfo> runs;
  std::vector<DeviceInfo> devices;
  std::vector<TestResult> tests;
  std::vector<Measurement> measurements;
  bool operator==(const Results&) const = default;
};

}  // namespace dogcat
