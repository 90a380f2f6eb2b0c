#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "analysis/report/escape.hpp"
#include "analysis/report/page.hpp"
#include "analysis/report/wording.hpp"
#include "results/consistency.hpp"

namespace dogcat::report {
namespace {

struct Entry {
  const TestResult* test;
  const TestGroup* group;
  bool is_unsafe;
};

// Something that a cell looks for among its tests' outcomes.
struct Symptom {
  std::string_view words;
  bool (*shown_by)(const TestResult&, const OutcomeResult&);
};

// Where a test stands. One table is drawn for each title.
struct Place {
  std::string title;
  std::string_view corner;
  std::string row;
  std::string column;
};

struct MatrixKind {
  std::string_view introduction;
  std::vector<Place> (*places_of)(const TestResult&);
  std::vector<Symptom> symptoms;
  std::string_view all_clear;
};

std::string param(const TestResult& test, const std::string& name) {
  const auto found = test.params.find(name);
  std::string value = found == test.params.end() ? "" : found->second;
  std::replace(value.begin(), value.end(), '_', ' ');
  return value;
}

std::uint64_t count_of(const TestResult& test, const Symptom& symptom) {
  std::uint64_t count = 0;
  for (const OutcomeResult& outcome : test.outcomes) count += symptom.shown_by(test, outcome) ? outcome.count : 0;
  return count;
}

double rate_of(const TestResult& test, const Symptom& symptom) {
  return test.iterations == 0 ? 0 : static_cast<double>(count_of(test, symptom)) / static_cast<double>(test.iterations);
}

std::string writers_html(const TestResult& test) {
  std::string html;
  for (const std::string& writer : writers_of(test)) {
    html += fmt::format(R"(<i class="{}">{}</i> )", writer == "dog" || writer == "cat" ? writer : "",
                        xml_text(single_line(writer, 4)));
  }
  return html.empty() ? html : R"(<span class="writers">)" + html + "</span>";
}

// A cell takes its look from its most urgent test, and leads to one that shows the cat, or else shows most.
const Entry& most_telling(const std::vector<Entry>& entries, const MatrixKind& kind) {
  const auto weight = [&](const Entry& entry) {
    double rate = 0;
    for (const Symptom& symptom : kind.symptoms) rate += rate_of(*entry.test, symptom);
    return std::tuple{urgency(*entry.test), shows_the_cat(*entry.test), rate, entry.test->target.allowed};
  };
  return *std::max_element(entries.begin(), entries.end(),
                           [&](const Entry& left, const Entry& right) { return weight(left) < weight(right); });
}

std::string cell_html(const std::vector<Entry>& entries, const MatrixKind& kind) {
  const Entry& lead = most_telling(entries, kind);
  std::string lines;
  for (const Symptom& symptom : kind.symptoms) {
    const TestResult& top =
        *std::max_element(entries.begin(), entries.end(), [&](const Entry& left, const Entry& right) {
           return rate_of(*left.test, symptom) < rate_of(*right.test, symptom);
         })->test;
    if (count_of(top, symptom) == 0) continue;
    lines +=
        fmt::format("<span>◆ {} {}</span>", symptom.words, xml_text(rate_text(count_of(top, symptom), top.iterations)));
  }
  const bool seen = !lines.empty();
  lines += writers_html(*lead.test);
  std::string look = status_word(*lead.test);
  if (look != "pass") lines.insert(0, fmt::format("<span>{} {}</span>", sign_for(look), look));
  if (look == "pass" && seen) {
    look = "seen";
  } else if (look == "pass" && (lead.test->target.allowed || lead.is_unsafe)) {
    // Green here would recommend code that merely got lucky.
    look = "unpromised";
    lines = "<span>○ never seen</span><span>not promised</span>";
  } else if (look == "pass") {
    lines = fmt::format("<span>✓ {}</span><span>guaranteed</span>", kind.all_clear);
  }

  std::uint64_t iterations = 0;
  for (const Entry& entry : entries) iterations += std::min(entry.test->iterations, ~iterations);
  std::string scope = entries.size() == 1 ? "" : (seen ? "worst of " : "") + counted(entries.size(), "test");
  if (iterations > 0 && (!seen || scope.empty())) {
    scope.insert(0, (seen ? "of " : "0 in ") + rounded_count(iterations) + (scope.empty() ? "" : ", "));
  }
  return fmt::format(R"(<td><a class="{}" href="#{}" title="{}">{}<small>{}</small></a>)", look, lead.group->anchor,
                     xml_text(lead.test->name), lines, scope);
}

// Numbers by size, the words below in their order, and any other label as tests bring it.
class Axis {
 public:
  void add(const std::string& label) {
    if (std::find(labels_.begin(), labels_.end(), label) != labels_.end()) return;
    const auto later = [&](const std::string& other) { return rank_of(other) > rank_of(label); };
    labels_.insert(std::find_if(labels_.begin(), labels_.end(), later), label);
  }
  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }

 private:
  static long rank_of(const std::string& label) {
    constexpr std::array weakest_first{"none",   "writer", "reader",   "both",    "block", "cluster", "device",
                                       "system", "plain",  "volatile", "relaxed", "bytes", "halves"};
    const long number = std::strtol(label.c_str(), nullptr, 10);
    return number > 0 ? number : std::find(weakest_first.begin(), weakest_first.end(), label) - weakest_first.begin();
  }
  std::vector<std::string> labels_;
};

struct Table {
  std::string_view corner;
  Axis rows;
  Axis columns;
  std::map<std::pair<std::string, std::string>, std::vector<Entry>> cells;
};

std::string table_html(const std::string& title, const Table& table, const MatrixKind& kind) {
  std::string html =
      fmt::format(R"(<div class="scroll"><h3>{}</h3><table class="matrix"><thead><tr><th class="corner">{})",
                  xml_text(title), table.corner);
  for (const std::string& column : table.columns.labels()) html += R"(<th scope="col">)" + xml_text(column);
  html += "<tbody>";
  for (const std::string& row : table.rows.labels()) {
    html += R"(<tr><th scope="row">)" + xml_text(row);
    for (const std::string& column : table.columns.labels()) {
      const auto cell = table.cells.find({row, column});
      html += cell == table.cells.end() ? "<td><small>not run</small>" : cell_html(cell->second, kind);
    }
  }
  return html + "</table></div>\n";
}

// A fleet gets one table for each model, not for each card.
std::string devices_of_table(const Page& page, const TestResult& test) {
  if (page.labels.size() == 1) return {};
  if (page.labels.size() <= most_devices_side_by_side) return " · " + page.labels.at(test.device);
  return " · every " + page.results.devices.at(test.device).name;
}

std::string matrix_html(const Page& page, const MatrixKind& kind) {
  // Past this a table is of no use, and the list of tests has them all.
  constexpr std::size_t longest_axis = 64;
  std::map<std::pair<std::string, std::string>, Table> tables;
  for (const TestGroup& group : page.groups) {
    for (const TestResult* test : group.results) {
      for (const Place& place : kind.places_of(*test)) {
        Table& table = tables[{place.title, devices_of_table(page, *test)}];
        if (std::max(table.rows.labels().size(), table.columns.labels().size()) > longest_axis) return {};
        table.corner = place.corner;
        table.rows.add(place.row);
        table.columns.add(place.column);
        table.cells[{place.row, place.column}].push_back({test, &group, page.assessment_of(*test).is_unsafe()});
      }
    }
  }
  if (tables.empty()) return {};
  // With several devices each title starts a new line, so that its tables stand side by side.
  const std::string opening = page.labels.size() > 1 ? R"(<div class="columns">)" : R"(<div class="matrices">)";
  std::string html = fmt::format(R"(<p class="faint">{}</p>{})", kind.introduction, opening);
  std::string_view title = tables.begin()->first.first;
  for (const auto& [key, table] : tables) {
    if (page.labels.size() > 1 && key.first != title) html += "</div>" + opening;
    title = key.first;
    html += table_html(key.first + key.second, table, kind);
  }
  return html + "</div>";
}

std::vector<Place> tearing_places(const TestResult& test) {
  const std::string access = param(test, "access");
  const std::string width = param(test, "width");
  if (suite_of(test) != "tearing" || access.empty() || width.empty()) return {};
  return {
      Place{makes_claim(test) ? "One aligned instruction" : "Several instructions", "access", access, width + " bits"}};
}

Place scope_place(const std::string& protocol, const std::string& scope) {
  const std::string column = scope == "cta" ? "block" : scope == "gpu" ? "device" : scope == "sys" ? "system" : scope;
  return {"Scopes", "protocol \\ scope", protocol, column};
}

std::vector<Place> flag_places(const TestResult& test) {
  if (suite_of(test) != "flags") return {};
  if (test.params.contains("flag") && test.params.contains("fence")) {
    const std::string flag = param(test, "flag");
    const std::string fence = param(test, "fence");
    std::vector<Place> places{{"Fences, with " + param(test, "data") + " data", "flag \\ fence in", flag, fence}};
    // These two are the protocols of the other table, at device scope.
    if (flag == "volatile" && fence == "both") places.push_back(scope_place("fences, two blocks", "gpu"));
    if (flag == "acquire release" && fence == "none") places.push_back(scope_place(flag + ", two blocks", "gpu"));
    return places;
  }
  if (!test.params.contains("scope")) return {};
  const std::string protocol = test.params.contains("order")
                                   ? "atomic_ref " + param(test, "order")
                                   : param(test, "protocol") + ", " + param(test, "placement");
  return {scope_place(protocol, param(test, "scope"))};
}

}  // namespace

std::string tearing_matrix_html(const Page& page) {
  const auto torn = [](const TestResult& /*test*/, const OutcomeResult& seen) { return seen.hybrid; };
  return matrix_html(
      page,
      {.introduction = "Can a value be part dog, part cat? Memory holds the bytes of a cat (or some other old value), "
                       "one thread stores those of a dog over them, and another reads. Green means that PTX promises a "
                       "whole value; blue, only that this device gave one. A cell leads to its most telling test.",
       .places_of = tearing_places,
       .symptoms = {{"torn", torn}},
       .all_clear = "whole"});
}

std::string flag_matrix_html(const Page& page) {
  const auto missed = [](const TestResult& /*test*/, const OutcomeResult& seen) { return !seen.timed_out.empty(); };
  return matrix_html(
      page, {.introduction = "Is the flag ever seen, and is the data behind it fresh? "
                             "Green is for protocols that the model guarantees. A fence is __threadfence(); at block "
                             "scope it is __threadfence_block(), and at system scope __threadfence_system().",
             .places_of = flag_places,
             .symptoms = {{"stale", is_target}, {"flag missed", missed}},
             .all_clear = "fresh"});
}

}  // namespace dogcat::report
