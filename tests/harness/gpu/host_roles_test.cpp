#include "harness/gpu/host_roles.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kernels/emit/emitter.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

TEST(HostRoles, WithoutNativeAtomicsOnlyWhatCudaPromisesIsRun) {
  struct Row {
    const char *space, *first, *place, *second;
    bool runs;
    const char* why;
  };
  for (const Row& row : {
           Row{"host", "red.sys.add x[0], 1", "cta 1", "red.sys.add x[0], 1", false, "two GPU atomics"},
           Row{"host", "red.sys.add x[0], 1", "cta 1", "ld.relaxed.sys r0, x[0]", false, "against a GPU's load"},
           Row{"host", "red.sys.add x[0], 1", "host", "ld.relaxed.sys r0, x[0]", false, "against a CPU's load"},
           Row{"host", "red.gpu.add x[0], 1", "host", "st.relaxed.sys x[0], 2", false, "the CPU can come between"},
           Row{"host", "ld.relaxed.sys r0, x[0]", "host", "red.sys.add x[0], 1", false, "the CPU's own atomic"},
           Row{"host", "red.gpu.add x[0], 1", "cta 1", "red.gpu.add x[0], 1", true, "a narrower scope is promised"},
           Row{"host", "red.sys.add x[0], 1", "host", "ld.relaxed.sys r0, x[1]", true, "another element"},
           Row{"host", "st.release.sys x[0], 1", "host", "ld.acquire.sys r0, x[0]", true, "so are loads and stores"},
           Row{"global", "red.sys.add x[0], 1", "cta 1", "red.sys.add x[0], 1", true, "the GPU's own memory"},
       }) {
    SCOPED_TRACE(row.why);
    const dogcat::Test test =
        parse_test(fmt::format("PTX t {{ {} u32 x[2]; }} P0@cta 0 | P1@{}; {} | {}; exists (x[0] == 1)", row.space,
                               row.place, row.first, row.second));
    const Codebook codebook = emit_kernel(test).codebook;
    EXPECT_NO_THROW(HostRoles(test, codebook, true));
    if (row.runs) {
      EXPECT_NO_THROW(HostRoles(test, codebook, false));
    } else {
      EXPECT_THROW(HostRoles(test, codebook, false), Unsupported);
    }
  }
}

}  // namespace
}  // namespace dogcat
