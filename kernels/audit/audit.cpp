#include "kernels/audit/audit.hpp"

#include "kernels/audit/thread_code.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/machine_code.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

Audit not_audited(const std::string& reason) { return {.state = Audit::State::not_audited, .findings = {reason}}; }

Audit compare(const PlayedTest& played, const audit::Kernel& kernel) {
  const Test& test = played.test;
  audit::Remarks remarks;
  for (int index = 0; index < static_cast<int>(test.threads.size()); ++index) {
    if (test.threads[index].placement.host) continue;
    const audit::ThreadCode thread{test, index, played.barriers, kernel};
    audit::check_accesses(thread, remarks);
    audit::check_loops(thread, remarks);
    audit::check_order(thread, remarks);
    audit::check_waits(thread, remarks);
    audit::check_fences(thread, remarks);
  }
  Audit result{.state = remarks.changes.empty() ? Audit::State::intact : Audit::State::changed,
               .findings = std::move(remarks.changes)};
  result.findings.insert(result.findings.end(), remarks.notes.begin(), remarks.notes.end());
  return result;
}

}  // namespace

Audit audit_sass(const Test& test, std::string_view sass, std::string_view machine_code) {
  try {
    return compare(plan_barriers(test), audit::Kernel{audit::parse_listing(sass, machine_code)});
  } catch (const RunError& error) {
    return not_audited(error.what());
  }
}

Audit audit_kernel(const Test& test, const std::string& cubin) {
  try {
    return audit_sass(test, disassemble(cubin), machine_code_of(cubin));
  } catch (const RunError& error) {
    return not_audited(error.what());
  }
}

}  // namespace dogcat
