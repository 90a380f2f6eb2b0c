// check_report.hpp: what `dogcat check` says about a test, as text and as JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/model/verdicts.hpp"

namespace dogcat {

inline constexpr std::string_view check_schema = "dogcat.check/1";

// "allowed (weak)", "the claim holds" ...
[[nodiscard]] std::string check_summary(const model::Verdicts& verdicts);

// "terminates", "may-hang" ...; and the same with the instructions that are to blame.
[[nodiscard]] std::string liveness_summary(const model::Verdicts& verdicts);
[[nodiscard]] std::string liveness_text(const model::Verdicts& verdicts);

// All that `--brief` says after the name.
[[nodiscard]] std::string check_line(const model::Verdicts& verdicts);

// The condition, the graded `outcomes`, liveness, races and whatever qualifies the answer.
[[nodiscard]] std::string check_text(const model::Verdicts& verdicts, const std::vector<OutcomeResult>& outcomes);

// An entry of "tests", on one line. An empty explanation is left out.
[[nodiscard]] std::string check_json(const model::Verdicts& verdicts, const std::vector<OutcomeResult>& outcomes,
                                     const std::string& explanation);
[[nodiscard]] std::string refusal_json(const Test& test, const std::string& reason);
[[nodiscard]] std::string check_document(const std::vector<std::string>& entries);

}  // namespace dogcat
