// sarif.hpp: diagnostics as SARIF 2.1.0, which code hosts show in a pull request.
#pragma once

#include <span>
#include <string>

#include "analysis/diagnose/diagnostic.hpp"

namespace dogcat {

struct TestDiagnostic {
  std::string test;
  diagnose::Diagnostic diagnostic;
};

// Paths are relative to the working directory. The members of a family that share a finding share one result.
[[nodiscard]] std::string render_sarif(std::span<const TestDiagnostic> diagnostics);

}  // namespace dogcat
