"""The checker on kernels that copy asynchronously, as CUDA's own libraries compile them."""

from kernel_samples import needs_nvcc
from support import CliTest

PIPELINE = """PTX pipeline { @param early = 0, 1; u32 in[4] = 1; u32 sum; }
prelude {
  #include <cooperative_groups.h>
  #include <cuda/pipeline>
  __global__ void add_up(const unsigned* in, unsigned* sum, bool early) {
    __shared__ unsigned tile[2];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
    const auto block = cooperative_groups::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int round = 0; round < 2; ++round) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tile, in + 2 * round, sizeof tile, pipeline);
      pipeline.producer_commit();
      pipeline.consumer_wait();
      if (early) pipeline.consumer_release();
      atomicAdd(sum, tile[1 - threadIdx.x]);
      if (!early) pipeline.consumer_release();
    }
  }
}
launch add_up<<<1, 2>>>(in, sum, ${early})
forall (sum == 4)
"""


class Async(CliTest):
    def statuses(self, *targets):
        self.dogcat("check", *targets, "--json", "out.json")
        return [(test["status"], bool(test["races"])) for test in self.read_json("out.json")["tests"]]

    @needs_nvcc
    def test_a_pipeline_passes_unless_it_frees_a_stage_before_reading_it(self):
        self.write("t.litmus", PIPELINE)
        self.assertEqual(self.statuses("t.litmus"), [("pass", False), ("fail", True)])

    @needs_nvcc
    def test_a_multicast_is_unspecified_unless_its_wait_covers_the_cluster(self):
        self.assertEqual(self.statuses("async/multicast-fixed", "async/multicast-broken"),
                         [("pass", False), ("inconclusive", True)])

    @needs_nvcc
    def test_the_suites_pipeline_holds(self):
        self.assertEqual(self.statuses("async/pipeline"), [("pass", False)])
