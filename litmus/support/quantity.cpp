#include "litmus/support/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <utility>

#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

// Removes the longest prefix made of `characters` from `text`, and returns it.
std::string_view take(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

// Commas must stand between groups of three, since "1,5" may mean one and a half.
std::optional<std::string> without_separators(std::string_view whole) {
  const std::vector<std::string_view> groups = split(whole, ',');
  if (groups.size() > 1) {
    const auto has_three = [](std::string_view group) { return group.size() == 3; };
    if (groups[0].empty() || groups[0].size() > 3 || groups[0][0] == '0') return std::nullopt;
    if (!std::all_of(groups.begin() + 1, groups.end(), has_three)) return std::nullopt;
  }
  std::string digits{whole};
  std::erase_if(digits, [](char character) { return character < '0' || character > '9'; });
  return digits;
}

std::optional<int> power_of_ten(std::string_view suffix) {
  constexpr std::array<std::pair<std::string_view, int>, 6> suffixes{
      {{"", 0}, {"k", 3}, {"m", 6}, {"g", 9}, {"b", 9}, {"t", 12}}};
  for (const auto& [letter, power] : suffixes) {
    if (suffix == letter) return power;
  }
  if (!suffix.starts_with('e')) return std::nullopt;
  suffix.remove_prefix(suffix.starts_with("e+") ? 2 : 1);
  std::uint8_t power = 0;
  const auto [end, error] = std::from_chars(suffix.data(), suffix.data() + suffix.size(), power);
  if (error != std::errc{} || end != suffix.data() + suffix.size()) return std::nullopt;
  return power;
}

std::optional<double> seconds_in(std::string_view unit) {
  if (unit == "us" || unit == "µs" || unit == "μs") return 1e-6;
  if (unit == "ms") return 1e-3;
  if (unit == "s" || unit == "sec" || unit == "second" || unit == "seconds") return 1;
  if (unit == "m" || unit == "min" || unit == "minute" || unit == "minutes") return 60;
  if (unit == "h" || unit == "hour" || unit == "hours") return 3600;
  if (unit == "d" || unit == "day" || unit == "days") return 86400;
  return std::nullopt;
}

}  // namespace

std::uint64_t parse_count(std::string_view text) {
  const auto refusal = [&](const std::string& problem) {
    return InputError{"'" + std::string{text} + "' " + problem, "write a count like 5000, 10k, 10M, 1e7 or 10_000_000"};
  };
  const std::string lower = lower_case(trim(text));
  std::string_view rest = lower;
  std::optional<std::string> digits = without_separators(take(rest, "0123456789_,'"));
  std::string_view fraction;
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    fraction = take(rest, "0123456789");
  }
  const std::optional<int> power = power_of_ten(trim(rest));
  if (!digits || !power || (digits->empty() && fraction.empty())) throw refusal("is not a count");
  if (rest.empty() && fraction.size() == 3) throw refusal("is ambiguous: the point may separate thousands");

  // Scaling the digits as text keeps counts past 2^53 exact.
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (std::cmp_greater(fraction.size(), *power)) throw refusal("is not a whole number");
  const std::string scaled = "0" + digits->append(fraction).append(*power - fraction.size(), '0');
  std::uint64_t count = 0;
  if (std::from_chars(scaled.data(), scaled.data() + scaled.size(), count).ec != std::errc{}) {
    throw refusal("is more than 64 bits can count");
  }
  return count;
}

double parse_duration(std::string_view text) {
  const auto refusal = [&](const std::string& problem) {
    return InputError{"'" + std::string{text} + "' " + problem, "write a duration like 200ms, 3s, 5m or 1h30m"};
  };
  const std::string lower = lower_case(trim(text));
  if (lower == "0") return 0;
  std::string_view rest = lower;
  double seconds = 0;
  do {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (error != std::errc{} || rest.find_first_of("0123456789.") != 0) throw refusal("is not a duration");
    rest.remove_prefix(end - rest.data());
    const std::string_view unit = rest.substr(0, rest.find_first_of("0123456789."));
    rest.remove_prefix(unit.size());
    const std::optional<double> scale = seconds_in(trim(unit));
    if (!scale) throw refusal(unit.empty() ? "has no unit" : "is not a duration");
    seconds += number * *scale;
  } while (!rest.empty());
  // Far enough below 2^63 nanoseconds that no deadline overflows a clock.
  constexpr double year = 365.0 * 86400;
  if (seconds > year) throw refusal("is longer than a year");
  return seconds;
}

}  // namespace dogcat
