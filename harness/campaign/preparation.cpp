#include "harness/campaign/preparation.hpp"

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

OutcomePredicate target_of(const Judge& judge) {
  return [judge](const Outcome& outcome) { return judge.is_target(outcome); };
}

// What the machine runs for the job's test, or for one of its controls.
Test as_run(const Job& job, const Test& test) {
  return job.fault ? with_fault(*job.fault, test, job.test.spelling) : test;
}

void require_other_code(const Job& job, const Test& struck, const Executable& executable, Backend& backend) {
  const std::string code = executable.machine_code();
  Test sound = job.test;
  sound.spelling = struck.spelling;
  if (!code.empty() && backend.prepare(sound, [](const Outcome&) { return false; })->machine_code() == code)
    throw Unsupported{std::string{same_machine_code}};
}

// Leaves out those that cannot run; `refusal` then says why.
std::vector<PreparedControl> prepare_controls(const Job& job, std::span<const JudgedControl> twins, Backend& backend,
                                              std::string& refusal) {
  std::vector<PreparedControl> controls;
  for (const JudgedControl& twin : twins) {
    try {
      controls.push_back({twin, backend.prepare(as_run(job, twin.control.test), target_of(twin.judge))});
    } catch (const Unsupported& error) {
      refusal = error.what();
    }
  }
  return controls;
}

// Pieces collide anywhere, and between two blocks nearly any weakening shows.
bool first_control_should_do(const Test& test, const Control& first) {
  if (first.kind == ControlKind::split) return true;
  if (test.threads.size() != 2 || first.kind != ControlKind::weakened) return false;
  const Placement& one = test.threads.front().placement;
  const Placement& other = test.threads.back().placement;
  return reaches(Scope::gpu, one, other) && !reaches(Scope::cta, one, other);
}

// How many are worth compiling before any has run. A swapped twin is a last resort.
std::size_t controls_likely_needed(const Test& test, std::span<const JudgedControl> twins) {
  if (first_control_should_do(test, twins.front().control)) return 1;
  const auto is_swapped = [](const JudgedControl& twin) { return twin.control.kind == ControlKind::swapped; };
  const auto first_swapped = std::ranges::find_if(twins, is_swapped);
  return first_swapped == twins.begin() ? twins.size() : first_swapped - twins.begin();
}

PreparedTest prepare(const Job& job, Backend& backend, bool spares_can_wait) {
  PreparedTest prepared{Judge{job.test}};
  const Test running = job.substitute ? *job.substitute : as_run(job, job.test);
  prepared.executable = backend.prepare(running, target_of(prepared.judge));
  if (job.fault) {
    require_other_code(job, running, *prepared.executable, backend);
  } else if (!job.substitute) {
    prepared.wants_audit = true;
  }
  // A substitute is its own control.
  if (job.substitute || !needs_control(job.test, prepared.judge)) return prepared;
  const Scopes scopes = backend.device().kind == "cpu" ? Scopes::ignored : Scopes::matter;
  const std::vector<JudgedControl> twins = choose_controls(job.test, prepared.judge, scopes);
  if (twins.empty()) return prepared;
  std::string refusal;
  const std::size_t at_once = spares_can_wait ? 1 : controls_likely_needed(job.test, twins);
  const auto rest = [&job, &backend, twins, at_once] {
    std::string ignored;
    return prepare_controls(job, std::span{twins}.subspan(at_once), backend, ignored);
  };
  prepared.controls = prepare_controls(job, std::span{twins}.first(at_once), backend, refusal);
  if (prepared.controls.empty()) {
    prepared.controls = rest();
  } else if (at_once < twins.size()) {
    prepared.spare_controls = rest;
  }
  if (prepared.controls.empty()) throw Unsupported{"its control cannot run: " + refusal};
  return prepared;
}

// What the model fails needs no control, and fails even if it cannot run.
PreparedTest prepare_compiled(const Job& job, Backend& backend) {
  const Test test = backend.compile(job.test);
  PreparedTest prepared{Judge{test}};
  const std::string failure = prepared.judge.model_failure();
  try {
    if (prepared.judge.may_deadlock()) throw Unsupported{"its threads may deadlock at a barrier, which no bound ends"};
    prepared.executable = backend.prepare(prepared.judge.aimed(test), target_of(prepared.judge));
  } catch (const Unsupported& refusal) {
    if (!failure.empty())
      throw FailsUnrun{"the model finds " + failure + "; it was not run: " + refusal.what(), prepared.judge};
    if (!prepared.judge.may_deadlock() || test.quantifier == Quantifier::exists || test.about_hangs) throw;
    throw FailsUnrun{std::string{"it was not run: "} + refusal.what(), prepared.judge};
  }
  prepared.wants_audit = true;
  if (!failure.empty() || !needs_control(test, prepared.judge)) return prepared;
  for (JudgedControl& twin : choose_compiled_controls(test, prepared.judge)) {
    try {
      std::unique_ptr<Executable> executable = backend.prepare(twin.control.test, target_of(twin.judge));
      prepared.controls.push_back({std::move(twin), std::move(executable)});
    } catch (const Unsupported&) {
      continue;  // another twin may do, and the result says if none did
    }
  }
  return prepared;
}

}  // namespace

PreparedTest prepare_job(const Job& job, Backend& backend, bool spares_can_wait) {
  const bool is_compiled = job.test.is_compiled() && !job.substitute;
  return is_compiled ? prepare_compiled(job, backend) : prepare(job, backend, spares_can_wait);
}

}  // namespace dogcat
