// wording.hpp: the phrases and number formats that all reports share. Nothing here is escaped.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"

namespace dogcat::report {

[[nodiscard]] std::string with_commas(std::uint64_t count);                          // "1,234,567"
[[nodiscard]] std::string rounded_count(std::uint64_t count);                        // "1,234", "1.2e9"
[[nodiscard]] std::string rate_text(std::uint64_t count, std::uint64_t iterations);  // "3.1%", "2.0e-7"
[[nodiscard]] std::string how_often(std::uint64_t count, std::uint64_t iterations);  // "3.1%", "42 in 4.0e9"
[[nodiscard]] std::string counted(std::size_t count, const std::string& noun);       // "1 test", "2 tests"

[[nodiscard]] std::string state_text(const OutcomeResult& outcome);    // "P1:r0=1 P1:r1=0"
[[nodiscard]] std::string outcome_text(const OutcomeResult& outcome);  // the state, after its words if it has any

// Highest address first, like the hexadecimal value. An origin is "dog", "cat", a thread, "old" or "???".
[[nodiscard]] std::vector<HybridByte> bytes_as_shown(const HybridValue& value);
// "dog cat": who wrote each stretch of the commonest hybrid.
[[nodiscard]] std::vector<std::string> writers_of(const TestResult& test);
[[nodiscard]] bool shows_the_cat(const TestResult& test);

// The iterations in which some spin ran out, and the test's words for that.
[[nodiscard]] std::uint64_t timed_out_count(const TestResult& test);
[[nodiscard]] std::string timeout_words(const TestResult& test);
// A sound GPU runs out of polls now and then.
[[nodiscard]] bool often_times_out(const TestResult& test);

// A name for each device that tells it from the others: "NVIDIA H100", or "NVIDIA H100 #2".
[[nodiscard]] std::vector<std::string> device_labels(const std::vector<DeviceInfo>& devices);

// The label, with the UUID and the host where known: what an operator needs to find the card.
[[nodiscard]] std::string device_address(const std::string& label, const DeviceInfo& device);

// The test's status; or "unfinished", "known-failure" or "unexpected-pass".
[[nodiscard]] std::string status_word(const TestResult& test);

// Failures first, then errors, unfinished, inconclusive, known to fail, passed and skipped tests.
[[nodiscard]] int urgency(const TestResult& test);

// It neither passed as expected nor was skipped.
[[nodiscard]] bool needs_attention(const TestResult& test);

// Most urgent first.
[[nodiscard]] std::vector<const TestResult*> tests_needing_attention(const Results& results);

// Whether the outcome is of the kind that the test asks about, or claims never to happen.
[[nodiscard]] bool is_target(const TestResult& test, const OutcomeResult& outcome);

// The test's own words for what it asks about, if all such outcomes share them.
[[nodiscard]] std::string target_words(const TestResult& test);

// What a launch with no condition claims never to happen.
inline constexpr std::string_view going_wrong = "a trap or a hang";

// Words for those outcomes in any case: the test's own, or else its formula.
[[nodiscard]] std::string target_subject(const TestResult& test);

// Whether the outcome is why the test failed.
[[nodiscard]] bool is_offending(const TestResult& test, const OutcomeResult& outcome);

// "known to fail: bug 123"; empty for a test that is not.
[[nodiscard]] std::string known_failure_text(const TestResult& test);

// One line on what the run showed: "flag seen, data stale: 3.1%, allowed".
[[nodiscard]] std::string finding(const TestResult& test);

// "without the fences: 2.0e7 in 4.0e9".
[[nodiscard]] std::string control_text(const ControlResult& control);

// What a count of zero is not worth: "; the model allows the claim to break; no control". Often empty.
[[nodiscard]] std::string reservations(const TestResult& test);

}  // namespace dogcat::report
