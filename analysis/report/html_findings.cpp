#include <fmt/format.h>

#include <array>
#include <map>

#include "analysis/report/escape.hpp"
#include "analysis/report/findings/findings.hpp"
#include "analysis/report/page.hpp"

namespace dogcat::report {
namespace {

struct Look {
  const char* kind;
  const char* words;
};

// In the order of Conclusion.
constexpr std::array looks{Look{"fail", "✕ failed"},
                           Look{"seen", "◆ unsafe"},
                           Look{"seen", "◆ unsafe"},
                           Look{"seen", "◆ reordered"},
                           Look{"inconclusive", "? inconclusive"},
                           Look{"unpromised", "○ held here"},
                           Look{"pass", "✓ guaranteed"},
                           Look{"skipped", "● observed"}};

std::string finding_html(const RunFinding& finding, const std::map<std::string_view, std::string_view>& anchors) {
  const Look& look = looks.at(static_cast<std::size_t>(finding.conclusion));
  const auto anchor = anchors.find(finding.test);
  return fmt::format(R"(<p><a class="badge {}" href="#{}" title="{}">{}</a> <span>{}</span></p>)", look.kind,
                     anchor == anchors.end() ? "measurements" : anchor->second, xml_text(finding.test), look.words,
                     sentence_html(finding.text));
}

const char* look_of(const LineRemark& remark) {
  return remark.level == "error" ? "fail" : remark.level == "warning" ? "seen" : "unpromised";
}

}  // namespace

std::string findings_html(const Page& page) {
  std::map<std::string_view, std::string_view> anchors;
  for (const TestGroup& group : page.groups) anchors.emplace(group.worst->name, group.anchor);
  std::string html;
  for (const DeviceFindings& group : findings_of(page.results, page.assessments)) {
    std::map<Topic, std::string> topics;
    for (const RunFinding& finding : group.findings) topics[finding.topic] += finding_html(finding, anchors);
    html += fmt::format(R"(<div class="findings"><h2>{}</h2>)", xml_text(group.heading));
    for (const auto& [topic, sentences] : topics) {
      html += fmt::format(R"(<div class="topic"><b>{}</b><div>{}</div></div>)", title_of(topic), sentences);
    }
    html += "</div>\n";
  }
  return html;
}

std::string source_lines_html(const TestResult& test) {
  std::string html;
  const AnnotatedLine* previous = nullptr;
  for (const AnnotatedLine& line : test.source_lines) {
    if (previous == nullptr || previous->file != line.file) {
      html += fmt::format("<h4>{}</h4>", xml_text(line.file.empty() ? test.name : line.file));
    } else if (line.line - 1 > previous->line) {
      html += R"(<div class="line"><span>⋮</span></div>)";
    }
    std::string remarks;
    const char* look = line.remarks.empty() ? "" : look_of(line.remarks.front());
    for (const LineRemark& remark : line.remarks) {
      if (remark.level == "error") look = look_of(remark);
      remarks += fmt::format(R"(<p class="{}"><b>{}:</b> {}</p>)", look_of(remark), xml_text(remark.level),
                             sentence_html(remark.text));
    }
    html += fmt::format(R"(<div class="line {}"><span>{}</span><code>{}</code>{}</div>)", look,
                        line.line > 0 ? std::to_string(line.line) : "", xml_text(line.code), remarks);
    previous = &line;
  }
  return html.empty() ? html : R"(<div class="listing">)" + html + "</div>";
}

}  // namespace dogcat::report
