#include "kernels/audit/compiled_audit.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kernels/emit/source_lines.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/workload/compiled_workload.hpp"

namespace dogcat {
namespace {

// The kernel is one statement, which is on line 2.
Audit audit_of(const std::string& statement, const std::string& mnemonics) {
  const std::string ptx =
      ".version 8.0 .target sm_90 .address_size 64 .visible .entry k() { .reg .b64 %a; .reg .b32 %s; .reg .pred %p;\n" +
      statement + ";\n}\n";
  const Test test = with_code(parse_test("PTX t { u32 x; } source \"k.ptx\" launch k<<<1, 1>>>()"),
                              {.ptx = ptx, .file = "k.ptx", .kernels = {"k"}});
  std::string sass = fmt::format("//## File \"kernel.ptx\", line {}\n", first_test_line + 2);
  for (const std::string_view mnemonic : split(mnemonics, ' ')) sass += fmt::format("/*0000*/ {} ;\n", mnemonic);
  return audit_compiled(test, sass);
}

TEST(CompiledAudit, NamesWhatTheMachineCodeLacks) {
  const std::string wide_load = "ld.relaxed.gpu.global.u64 %a, [%a]";
  const std::string remote_arrival = "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%s]";
  const std::string remote_wait = "mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p, [%s], 0";
  const std::vector<std::array<std::string, 3>> rows{
      {wide_load, "LDG.E.64.STRONG.GPU", ""},
      {wide_load, "LDG.E.STRONG.GPU", ""},  // only one half is used
      {wide_load, "LDG.E.STRONG.GPU LDG.E.STRONG.GPU", "was split or narrowed"},
      {"st.relaxed.gpu.global.u64 [%a], %a", "STG.E.STRONG.GPU", "was split or narrowed"},
      {"mbarrier.arrive.shared.b64 _, [%s]", "SYNCS.ARRIVE.TRANS64.A1T0", ""},
      {remote_arrival, "MEMBAR.ALL.GPU SYNCS.ARRIVE.TRANS64.RED.A1T0", ""},
      {remote_arrival, "MEMBAR.ALL.CTA SYNCS.ARRIVE.TRANS64.RED.A1T0", "lacks its fence"},
      {remote_wait, "SYNCS.PHASECHK.TRANS64.TRYWAIT CCTL.IVALL", ""},
      {remote_wait, "SYNCS.PHASECHK.TRANS64.TRYWAIT", "lacks its invalidation"},
      {"barrier.cluster.arrive", "UCGABAR_ARV", "lacks its fence"},
      {"barrier.cluster.arrive.relaxed", "UCGABAR_ARV", ""},
      {"fence.proxy.async.global", "FENCE.VIEW.ASYNC.G", ""},
      {"fence.proxy.async.global", "NOP", "is never reached"}};
  for (const auto& [statement, mnemonics, says] : rows) {
    const Audit audit = audit_of(statement, mnemonics);
    EXPECT_EQ(audit.findings.size(), says.empty() ? 0U : 1U) << statement << " as " << mnemonics;
    EXPECT_THAT(audit.findings, testing::Each(testing::HasSubstr(says)));
  }
}

}  // namespace
}  // namespace dogcat
