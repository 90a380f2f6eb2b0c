#include "harness/cli/terminal/histogram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

constexpr std::size_t most_rows = 16;
constexpr std::size_t bar_width = 12;

std::vector<const OutcomeResult*> rows_to_show(const TestResult& result) {
  std::vector<const OutcomeResult*> rows;
  for (const auto* outcomes : {&result.outcomes, &result.unseen}) {
    for (const OutcomeResult& outcome : *outcomes) rows.push_back(&outcome);
  }
  const auto by_count = [](const OutcomeResult* a, const OutcomeResult* b) { return a->count > b->count; };
  std::stable_sort(rows.begin(), rows.end(), by_count);
  if (rows.size() <= most_rows) return rows;

  // The commonest few give the scale; the other places go to what the test is about.
  const auto weight = [&](const OutcomeResult* row) {
    return std::tuple{report::is_offending(result, *row), row->count > 0, report::is_target(result, *row), row->hybrid};
  };
  std::stable_sort(rows.begin() + most_rows / 4, rows.end(), [&](auto* a, auto* b) { return weight(a) > weight(b); });
  rows.resize(most_rows);
  std::stable_sort(rows.begin(), rows.end(), by_count);
  return rows;
}

Ink ink_of(const TestResult& result, const OutcomeResult& outcome) {
  if (outcome.count == 0) return Ink::faint;
  if (report::is_offending(result, outcome)) return Ink::red;
  if (outcome.hybrid || outcome.verdict == Verdict::weak) return Ink::yellow;
  return outcome.verdict == Verdict::sequential ? Ink::green : Ink::blue;
}

Ink ink_of_origin(const std::string& origin) {
  if (origin == "dog") return Ink::cyan;
  if (origin == "cat") return Ink::magenta;
  if (origin == "???") return Ink::red;
  return origin == "old" ? Ink::faint : Ink::yellow;
}

std::string hybrid_text(const HybridValue& value, const Terminal& terminal) {
  std::string bytes = fmt::format("        {} ", report::single_line(value.name));
  std::string origins(bytes.size(), ' ');
  for (const auto& [byte, origin] : report::bytes_as_shown(value)) {
    bytes += terminal.paint(ink_of_origin(origin), fmt::format("  {:02x}", byte));
    origins += terminal.paint(ink_of_origin(origin), fmt::format(" {:>3}", report::single_line(origin)));
  }
  return bytes + '\n' + origins + '\n';
}

std::string remarks(const OutcomeResult& outcome) {
  std::vector<std::string> parts;
  if (!outcome.words.empty()) parts.push_back(report::single_line(outcome.words));
  if (outcome.hybrid && outcome.words.find("hybrid") == std::string::npos) parts.emplace_back("hybrid");
  if (!outcome.timed_out.empty()) parts.push_back(fmt::format("{} timed out", join(outcome.timed_out, ", ")));
  return join(parts, "; ");
}

}  // namespace

std::string histogram_text(const TestResult& result, const Terminal& terminal) {
  const std::vector<const OutcomeResult*> rows = rows_to_show(result);
  if (result.iterations == 0 || rows.empty()) return {};

  std::vector<std::size_t> widths;
  std::string heading = "      ";
  for (const auto& [name, value] : rows.front()->state) {
    std::size_t width = name.size();
    for (const OutcomeResult* row : rows) width = std::max(width, row->state.at(widths.size()).second.size());
    heading += fmt::format("{:>{}}  ", report::single_line(name), widths.emplace_back(width));
  }
  const std::size_t count_width = std::max<std::size_t>(report::with_commas(rows.front()->count).size(), 5);
  heading += fmt::format("{:>{}}  {:>7}  ", "count", count_width, "share");
  if (terminal.interactive()) heading += fmt::format("{:{}}  ", "log scale", bar_width);
  std::string table = terminal.paint(Ink::faint, heading + "verdict") + '\n';

  for (const OutcomeResult* row : rows) {
    const Ink ink = ink_of(result, *row);
    table += report::is_target(result, *row) ? "    * " : "      ";
    for (std::size_t i = 0; i < widths.size(); ++i) table += fmt::format("{:>{}}  ", row->state[i].second, widths[i]);
    table += fmt::format("{:>{}}  {:>7}  ", report::with_commas(row->count), count_width,
                         row->count == 0 ? "unseen" : report::rate_text(row->count, result.iterations));
    if (terminal.interactive()) {
      const double filled =
          std::log1p(static_cast<double>(row->count)) / std::log1p(static_cast<double>(result.iterations));
      table += terminal.bar(ink, filled, bar_width) + "  ";
    }
    const std::string notes = remarks(*row);
    table += terminal.paint(ink, fmt::format("{:{}}", to_string(row->verdict), notes.empty() ? 1 : 13)) + notes + '\n';
    if (row->count == 0) continue;
    for (const HybridValue& value : row->hybrids) table += hybrid_text(value, terminal);
  }
  if (const std::size_t hidden = result.outcomes.size() + result.unseen.size() - rows.size(); hidden > 0) {
    table += fmt::format("      and {}; --json and --html have them all\n", report::counted(hidden, "more outcome"));
  }
  return table;
}

}  // namespace dogcat
