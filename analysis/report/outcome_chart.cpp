#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "analysis/report/chart.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"
#include "results/consistency.hpp"

namespace dogcat::report {
namespace {

constexpr std::size_t most_plain_rows = 20;
constexpr std::size_t most_hybrid_rows = 5;
constexpr int bar_left = 104;
constexpr int bar_span = chart_width - bar_left - 150;
constexpr int line_height = 15;
constexpr int bar_height = 11;
constexpr std::size_t characters_a_line = 62;

// What matters most comes first, and so survives the cut; ties fall to the state, which is the same on every device.
std::vector<const OutcomeResult*> rows_of(const TestResult& test) {
  using Rank = std::tuple<bool, bool, bool, std::uint64_t, std::string>;
  std::vector<std::pair<Rank, const OutcomeResult*>> ranked;
  const bool all_fit = test.outcomes.size() <= most_plain_rows;
  ranked.reserve(test.outcomes.size());
  for (const OutcomeResult& outcome : test.outcomes) {
    const std::uint64_t rarity = all_fit && !outcome.hybrid ? 0 : ~outcome.count;
    ranked.emplace_back(
        Rank{!is_offending(test, outcome), !is_target(test, outcome), !outcome.hybrid, rarity, outcome_key(outcome)},
        &outcome);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<const OutcomeResult*> rows;
  rows.reserve(ranked.size());
  for (const auto& entry : ranked) rows.push_back(entry.second);
  return rows;
}

std::vector<std::string> wrap_state(const OutcomeResult& outcome) {
  constexpr std::size_t most_lines = 4;
  const std::string state = single_line(state_text(outcome), most_lines * characters_a_line);
  std::vector<std::string> lines;
  std::string_view rest = state;
  while (rest.size() > characters_a_line) {
    const std::size_t space = rest.rfind(' ', characters_a_line);
    if (space == std::string_view::npos) break;
    lines.emplace_back(rest.substr(0, space));
    rest.remove_prefix(space + 1);
  }
  lines.push_back(single_line(rest, characters_a_line));
  return lines;
}

// The class of a byte's cell, and a label that fits it.
std::pair<std::string, std::string> look_of(const std::string& origin) {
  if (origin == "dog" || origin == "cat") return {origin, origin};
  if (origin == "old") return {origin, origin};
  if (origin == "???") return {"nothing", origin};
  return {"thread", single_line(origin, 4)};
}

class HistogramDrawing {
 public:
  explicit HistogramDrawing(int decades) : decades_{decades} {}

  void add_outcome(const TestResult& test, const OutcomeResult& outcome) {
    constexpr std::array signs{"●", "◆", "✕", "?"};
    const int top = y_;
    const std::string verdict = to_string(outcome.verdict);
    put(R"(<g class="{}"><text class="verdict" x="6" y="{}">{} {}</text>)", verdict, top + line_height,
        signs.at(static_cast<std::size_t>(outcome.verdict)), verdict);
    if (is_target(test, outcome)) {
      put(R"(<text class="note" x="19" y="{}">{}</text>)", top + 2 * line_height,
          makes_claim(test) ? "breaks claim" : "asked for");
    }
    if (!outcome.words.empty()) add_line("words", single_line(outcome.words, characters_a_line));
    for (const std::string& line : wrap_state(outcome)) add_line("state", line);
    add_bar(outcome.count, test.iterations);
    for (const HybridValue& hybrid : outcome.hybrids) add_bytes(hybrid);
    if (outcome.hybrid && outcome.hybrids.empty()) add_bytes({});
    if (is_offending(test, outcome)) {
      put(R"(<rect class="offence" x=".5" y="{}" width="{}" height="{}" rx="4"/>)", top + 2, chart_width - 1,
          y_ - top - 3);
    }
    put("</g>");
  }

  void add_other(std::string_view kind, std::string_view label, const std::string& words, std::uint64_t count,
                 std::uint64_t iterations) {
    put(R"(<g class="{}"><text class="verdict" x="6" y="{}">{}</text>)", kind, y_ + line_height, label);
    add_line("words", single_line(words, characters_a_line));
    add_bar(count, iterations);
    put("</g>");
  }

  // Only powers of ten get a label, and only as many as fit.
  [[nodiscard]] Chart finish(const std::string& title) && {
    const int step = 1 + decades_ / 8;
    std::string ticks;
    for (int decade = 0; decade <= decades_; ++decade) {
      const double x = bar_left + length_of(std::pow(10.0, decade));
      ticks += fmt::format("M{:.0f} {}v4", x, y_ + 2);
      if (decade % step != 0) continue;
      put(R"(<text class="tick" x="{:.0f}" y="{}">{}</text>)", x, y_ + 17,
          decade == 0 ? "1" : fmt::format("1e{}", decade));
    }
    put(R"(<path class="axis" d="M{} {}h{}{}"/><text class="faint" x="6" y="{}">count, log scale</text>)", bar_left,
        y_ + 2, bar_span, ticks, y_ + 17);
    return {title, std::move(elements_), y_ + 22};
  }

 private:
  template <typename... Arguments>
  void put(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    elements_ += fmt::format(format, std::forward<Arguments>(arguments)...);
  }

  // The axis starts below 1, so that a single sighting has a bar.
  [[nodiscard]] double length_of(double count) const { return bar_span * (std::log10(count) + 0.5) / (decades_ + 0.5); }

  void add_line(std::string_view kind, const std::string& text) {
    y_ += line_height;
    put(R"(<text class="{}" x="{}" y="{}">{}</text>)", kind, bar_left, y_, xml_text(text));
  }

  void add_bar(std::uint64_t count, std::uint64_t iterations) {
    y_ += 5;
    put(R"(<rect class="track" x="{}" y="{}" width="{}" height="{}"/>)", bar_left, y_, bar_span, bar_height);
    if (count > 0) {
      put(R"(<rect class="bar" x="{}" y="{}" width="{:.1f}" height="{}"/>)", bar_left, y_,
          length_of(static_cast<double>(count)), bar_height);
    }
    const std::string figure = count < 100'000'000'000 ? with_commas(count) : rounded_count(count);
    put(R"(<text class="{}" x="{}" y="{}">{}</text>)", count > 0 ? "count" : "count faint", chart_width - 4, y_ + 10,
        count > 0 ? figure + " · " + xml_text(rate_text(count, iterations)) : "not seen");
    put(R"(<text class="share" x="{}" y="{}">{}</text>)", bar_left - 6, y_ + 10,
        xml_text(rate_text(count, iterations)));
    y_ += bar_height + 6;
  }

  void add_bytes(const HybridValue& hybrid) {
    constexpr std::size_t bytes_a_line = 16;
    constexpr int cell = 28;
    put(R"(<text class="faint" x="6" y="{}">bytes of {}</text><text class="faint" x="6" y="{}">written by</text>)",
        y_ + 11, xml_text(single_line(hybrid.name, 6)), y_ + 23);
    const std::vector<HybridByte> bytes = bytes_as_shown(hybrid);
    for (std::size_t index = 0; index < bytes.size(); ++index) {
      if (index > 0 && index % bytes_a_line == 0) y_ += cell;
      const auto [look, label] = look_of(bytes[index].origin);
      put(R"svg(<g class="byte {}" transform="translate({} {})"><rect width="26" height="26" rx="3"/>)svg"
          R"(<text x="13" y="11">{:02x}</text><text x="13" y="22">{}</text></g>)",
          look, bar_left + cell * static_cast<int>(index % bytes_a_line), y_, bytes[index].value, xml_text(label));
    }
    y_ += cell + 4;
  }

  int decades_;
  int y_ = 0;
  std::string elements_;
};

}  // namespace

Chart outcome_chart(const TestResult& test, std::uint64_t axis_end) {
  const std::uint64_t most =
      std::max({axis_end, test.iterations, test.control ? test.control->count : 0, std::uint64_t{10}});
  HistogramDrawing histogram{static_cast<int>(std::ceil(std::log10(static_cast<double>(most))))};
  std::array<std::size_t, 2> room{most_plain_rows, most_hybrid_rows};
  std::size_t rest = 0;
  std::size_t rest_hybrids = 0;
  std::uint64_t rest_count = 0;
  for (const OutcomeResult* outcome : rows_of(test)) {
    if (std::size_t& left = room.at(outcome->hybrid ? 1 : 0); left > 0) {
      --left;
      histogram.add_outcome(test, *outcome);
      continue;
    }
    ++rest;
    rest_hybrids += outcome->hybrid ? 1 : 0;
    rest_count += outcome->count;
  }
  if (rest > 0) {
    const std::string hybrids = rest_hybrids == 0 ? "" : " (" + counted(rest_hybrids, "hybrid") + ")";
    histogram.add_other("rest", "…", counted(rest, "more outcome") + hybrids, rest_count, test.iterations);
  }
  // The zero that the test is about deserves a row, though no outcome stands for it.
  if (test.target.count == 0) {
    const char* const standing = test.target.allowed ? ": never seen, but not promised" : ": the model forbids it";
    histogram.add_other("rest", "○ never", single_line(target_subject(test), 30) + standing, 0, test.iterations);
  }
  if (test.control) {
    histogram.add_other("control", "○ control", control_text(*test.control), test.control->count,
                        test.control->iterations);
  }
  return std::move(histogram).finish(test.name);
}

}  // namespace dogcat::report
