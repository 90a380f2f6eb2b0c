// preparation.hpp: checks a test, and compiles it and its controls.
#pragma once

#include "analysis/grading/controls.hpp"
#include "harness/campaign/campaign.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {

struct PreparedControl {
  JudgedControl twin;
  std::unique_ptr<Executable> executable;
};

// Compiles further controls, for when the first stay silent. Empty if they are not ready yet: it may be asked again.
using SpareControls = std::function<std::optional<std::vector<PreparedControl>>()>;

struct PreparedTest {
  Judge judge;
  std::unique_ptr<Executable> executable;
  std::optional<Audit> audit;
  std::vector<PreparedControl> controls;
  SpareControls spare_controls;  // may be unset
  bool wants_audit = false;
};

// The model fails a test that cannot be run.
class FailsUnrun : public RunError {
 public:
  FailsUnrun(const std::string& reason, Judge judge) : RunError{reason}, judge_{std::move(judge)} {}
  [[nodiscard]] const Judge& judge() const noexcept { return judge_; }

 private:
  Judge judge_;
};

// All but the audit. If `spares_can_wait`, only the most telling control is compiled at once, however likely it is to
// stay silent. The job and the back end must outlive the result. Throws Unsupported, FailsUnrun or another Error.
[[nodiscard]] PreparedTest prepare_job(const Job& job, Backend& backend, bool spares_can_wait);

}  // namespace dogcat
