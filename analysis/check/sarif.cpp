#include "analysis/check/sarif.hpp"

#include <fmt/format.h>

#include <cctype>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "results/tool.hpp"

namespace dogcat {
namespace {

using Sarif = nlohmann::ordered_json;

std::string percent_encoded(const std::string& path) {
  std::string uri;
  for (const unsigned char letter : path) {
    const bool is_plain = (letter < 0x80 && std::isalnum(letter) != 0) ||
                          std::string_view{"/-._~"}.find(static_cast<char>(letter)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

// Brackets make links in a message's text, and braces stand for arguments.
Sarif sarif_message(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return {{"text", escaped}};
}

Sarif sarif_location(const diagnose::SourcePlace& place) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(fs::absolute(place.file), ignored);
  const fs::path relative = whole.lexically_relative(fs::current_path());
  const bool is_inside = !relative.empty() && *relative.begin() != "..";
  Sarif physical;
  physical["artifactLocation"]["uri"] = is_inside ? percent_encoded(relative) : "file://" + percent_encoded(whole);
  physical["region"]["startLine"] = std::max(place.line, 1);
  if (place.column > 0) physical["region"]["startColumn"] = place.column;
  return {{"physicalLocation", physical}};
}

Sarif sarif_result(const TestDiagnostic& found) {
  const diagnose::Diagnostic& diagnostic = found.diagnostic;
  std::string text = fmt::format("{}: {}.", found.test, diagnostic.message.text);
  Sarif related = Sarif::array();
  for (const diagnose::Remark& note : diagnostic.notes) {
    text += fmt::format("\n{}: {}.", note.place.brief(), note.text);
    if (note.place.file.empty()) continue;
    Sarif location = sarif_location(note.place);
    location["id"] = related.size() + 1;
    location["message"] = sarif_message(note.text);
    related.push_back(std::move(location));
  }
  Sarif result;
  result["ruleId"] = name_of(diagnostic.problem).id;
  result["ruleIndex"] = static_cast<int>(diagnostic.problem);
  result["level"] = diagnostic.is_error ? "error" : "warning";
  result["message"] = sarif_message(text);
  // A built-in test has no file. Its name stands in for one, since GitHub refuses a result without a location.
  diagnose::SourcePlace place = diagnostic.message.place;
  if (place.file.empty()) place.file = found.test;
  result["locations"] = Sarif::array({sarif_location(place)});
  result["relatedLocations"] = std::move(related);
  result["properties"]["tests"] = Sarif::array();
  return result;
}

}  // namespace

std::string render_sarif(std::span<const TestDiagnostic> diagnostics) {
  Sarif run;
  Sarif& driver = run["tool"]["driver"];
  driver["name"] = "dogcat";
  driver["version"] = this_tool().version;
  for (const auto& [id, description] : diagnose::problem_names) {
    driver["rules"].push_back({{"id", id}, {"shortDescription", {{"text", description}}}});
  }
  Sarif results = Sarif::array();
  std::map<std::string, std::size_t> known;
  for (const TestDiagnostic& found : diagnostics) {
    const diagnose::Remark& message = found.diagnostic.message;
    const std::string key = fmt::format("{}:{}:{} {}", message.place.file.empty() ? found.test : message.place.file,
                                        message.place.line, found.diagnostic.is_error, message.text);
    const auto [entry, is_new] = known.try_emplace(key, results.size());
    if (is_new) results.push_back(sarif_result(found));
    results[entry->second]["properties"]["tests"].push_back(found.test);
  }
  run["results"] = std::move(results);
  Sarif document;
  document["$schema"] = "https://json.schemastore.org/sarif-2.1.0.json";
  document["version"] = "2.1.0";
  document["runs"] = Sarif::array({std::move(run)});
  return document.dump(1, ' ', false, Sarif::error_handler_t::replace) + "\n";
}

}  // namespace dogcat
