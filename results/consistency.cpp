#include "results/consistency.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

std::optional<std::string> contradiction_in_counts(const TestResult& test) {
  std::uint64_t sum = 0;
  std::unordered_set<std::string> listed;
  for (const OutcomeResult& outcome : test.outcomes) {
    if (__builtin_add_overflow(sum, outcome.count, &sum)) return "its counts sum to more than 2^64";
    if (!listed.insert(outcome_key(outcome)).second) return "it lists one outcome twice";
  }
  if (sum != test.iterations) {
    return "its counts sum to " + std::to_string(sum) + ", but \"iterations\" is " + std::to_string(test.iterations);
  }
  for (const OutcomeResult& outcome : test.unseen) {
    if (outcome.count != 0) return "an outcome under \"unseen\" has a count";
  }
  if (test.target.count > test.iterations) return "its target was seen more often than the test ran";
  if (test.control && test.control->count > test.control->iterations) return "its control fired more often than it ran";
  return std::nullopt;
}

std::optional<std::string> contradiction_in_status(const TestResult& test) {
  if (test.status == Status::fail || test.status == Status::error) return std::nullopt;
  const auto seen = [&](auto wanted) {
    return std::any_of(test.outcomes.begin(), test.outcomes.end(),
                       [&](const OutcomeResult& outcome) { return outcome.count > 0 && wanted(outcome); });
  };
  const std::string status = "its status is \"" + to_string(test.status) + "\", but ";
  if (seen([](const OutcomeResult& outcome) { return outcome.verdict == Verdict::forbidden; })) {
    return status + "a forbidden outcome was seen";
  }
  const bool denied_outcome_seen = test.condition.starts_with("~exists") &&
                                   seen([](const OutcomeResult& outcome) { return outcome.matches_condition; });
  if (denied_outcome_seen || (makes_claim(test) && test.target.count > 0)) return status + "its claim was broken";
  if (test.status == Status::pass && test.complete && test.iterations == 0) return status + "it never ran";
  return std::nullopt;
}

}  // namespace

bool makes_claim(const TestResult& test) {
  return test.condition.starts_with("~exists") || test.condition.starts_with("forall");
}

std::string outcome_key(const OutcomeResult& outcome) {
  std::vector<std::string> parts = outcome.timed_out;
  for (const auto& [name, value] : outcome.state) parts.emplace_back(name).append("=").append(value);
  // Kernels that stopped have no values, and differ in where they did.
  if (outcome.state.empty() || outcome.state.front().second == "?") parts.push_back(outcome.words);
  std::sort(parts.begin(), parts.end());
  std::string key;
  for (const std::string& part : parts) key.append(part).push_back('\0');
  return key;
}

std::optional<std::string> find_contradiction(const TestResult& test) {
  if (auto found = contradiction_in_counts(test)) return found;
  return contradiction_in_status(test);
}

std::optional<Shard> read_shard(std::string_view text) {
  const auto read_number = [](std::string_view digits, int& number) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc{} && end == digits.data() + digits.size();
  };
  const std::vector<std::string_view> parts = split(text, '/');
  Shard shard;
  if (parts.size() != 2 || !read_number(parts[0], shard.index) || !read_number(parts[1], shard.count))
    return std::nullopt;
  if (shard.index < 1 || shard.index > shard.count) return std::nullopt;
  return shard;
}

}  // namespace dogcat
