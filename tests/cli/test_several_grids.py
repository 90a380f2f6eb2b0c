"""Tests that span kernels and GPUs: the calls that a stand-in driver gets, and what a real GPU shows."""

import unittest

from support import FAKE_DRIVER, REPOSITORY, CliTest, needs_gpu


def placed(*places, held=""):
    """P0 passes a message to the last thread; any between them only watch."""
    others = len(places) - 1
    return (f"PTX t {{ u32 data = 0 {held}; u32 flag; }}\n"
            + " | ".join(f"P{number}@cta {number},{place}" for number, place in enumerate(places)) + " ;\n"
            + "st.relaxed.sys data, 1" + " | ld.relaxed.sys r0, flag" * others + " ;\n"
            + "st.relaxed.sys flag, 1" + " | ld.relaxed.sys r1, data" * others + " ;\n"
            + f"exists (P{others}:r0 == 1 /\\ P{others}:r1 == 0)\n")


TWO_GPUS = placed("gpu 0", "gpu 1", held="@ gpu 1")


@unittest.skipUnless(FAKE_DRIVER.exists(), "built without a CUDA toolkit")
class StandInDriver(CliTest):
    def run_text(self, text, *options, **settings):
        """The stand-in runs nothing, so a test that gets as far as its launches is an error."""
        self.skip_without("compiler")
        log = self.write("launches.txt", "")
        env = {"DOGCAT_LIBCUDA": str(FAKE_DRIVER), "FAKE_DRIVER_VERSION": "13000", "FAKE_DRIVER_LOG": str(log),
               **{"FAKE_DRIVER_" + name: str(value) for name, value in settings.items()}}
        self.dogcat("run", self.write("t.litmus", text), "--json", "r.json", *options, env=env, status=None)
        return self.read_json("r.json")["tests"][0], log.read_text().splitlines()

    def test_grids_wait_for_just_what_their_streams_say(self):
        for why, places, expected in [
                ("one stream", ["grid 0", "grid 1"], ["after 0", "after 0 1"]),
                ("two streams", ["grid 0,stream 1", "grid 1,stream 2"], ["after 0", "after 0"]),
                ("a dependent launch", ["grid 0", "grid 1,dependent"], ["after 0", "dependent after 0 1"]),
                ("the default stream waits for both others", ["grid 0,stream 1", "grid 1,stream 2", "grid 2"],
                 ["after 0", "after 0", "after 0 1 2"]),
                ("and both for it", ["grid 0", "grid 1,stream 1", "grid 2,stream 2"],
                 ["after 0", "after 0 1", "after 0 1"])]:
            _, launches = self.run_text(placed(*places))
            everything = " ".join(map(str, range(len(places) + 1)))
            self.assertEqual(launches[:len(places) + 2],
                             ["between_waves gpu 0 peers 0 after"]
                             + ["dogcat_wave gpu 0 peers 0 " + order for order in expected]
                             + ["between_waves gpu 0 peers 0 after " + everything], why)

    def test_each_gpu_gets_a_kernel_and_the_first_counts_when_both_have_ended(self):
        for why, options, first, second, peers in [("peers", [], 0, 1, 1), ("from another", ["--device", "1"], 1, 0, 1),
                                                   ("folded", ["--fold-gpus"], 0, 0, 0)]:
            _, launches = self.run_text(TWO_GPUS, *options, GPUS=2)
            self.assertEqual(launches[:5], [f"between_waves gpu {first} peers {peers} after",
                                            f"between_waves gpu {second} peers {peers} after 0",
                                            f"dogcat_wave gpu {first} peers {peers} after 0 1",
                                            f"dogcat_wave gpu {second} peers {peers} after 0 1",
                                            f"between_waves gpu {first} peers {peers} after 0 1 2 3"], why)

    def test_without_a_fit_peer_it_is_skipped_with_the_reason(self):
        for settings, says in [({"GPUS": 1}, "it needs 2 GPUs, and this machine shows 1; --fold-gpus"),
                               ({"GPUS": 2, "PEERS": 0}, "GPUs 0 and 1 have no peer access"),
                               ({"GPUS": 2, "PEERS": 1}, "between GPUs 0 and 1 has no native atomics")]:
            result, launches = self.run_text(TWO_GPUS, **settings)
            self.assertEqual((result["status"], launches), ("skipped", []), says)
            self.assertIn(says, result["reason"])

    def test_a_refused_peer_is_the_tests_error(self):
        result, launches = self.run_text(TWO_GPUS, GPUS=2, FAILS="cuCtxEnablePeerAccess:711")
        self.assertEqual((result["status"], launches), ("error", []))
        self.assertIn("giving GPU 1 access to GPU 0 failed", result["reason"])

    def test_what_could_hang_the_gpu_or_mislead_is_not_launched(self):
        for rows, says in [
                ("barrier.cluster.arrive | bar.sync 0 ; barrier.cluster.wait | barrier.cluster.arrive ;"
                 "bar.sync 0 | barrier.cluster.wait ;", "may deadlock"),
                ("mbarrier.init.shared.b64 [bar], 1 | ; mbarrier.arrive.shared.b64 r1, [bar] | ; st.weak.b64 x, r1 | ;",
                 "an address or a token")]:
            result, launches = self.run_text(
                f"PTX t {{ shared b64 bar; b64 x; }} P0@cta 0,cluster 0 | P1@cta 0,cluster 0 ; {rows} exists (x == 1)")
            self.assertEqual((result["status"], launches), ("skipped", []), says)
            self.assertIn(says, result["reason"])

    def test_fix_launches_the_cures_of_a_kernel(self):
        self.skip_without("compiler")
        env = {"DOGCAT_LIBCUDA": str(FAKE_DRIVER), "FAKE_DRIVER_VERSION": "13000", "DOGCAT_NVCC": "none"}
        output = self.dogcat("fix", REPOSITORY / "examples/total.litmus", env=env).stdout
        self.assertRegex(output, r"(?s)Cheapest first.* on Fake GPU.*__threadfence.*Cost: not measured: every launch")

    def test_an_older_gpu_skips_what_it_lacks(self):
        result, _ = self.run_text(self.dogcat("show", "async/bulk-store-fixed").stdout, ARCH=8)
        self.assertEqual((result["status"], result["reason"]), ("skipped", "it needs sm_90 or later"))


@needs_gpu
class GpuGrids(CliTest):
    def results(self, *arguments):
        self.dogcat("run", *arguments, "--time", "1s", "--json", "r.json")
        return self.read_json("r.json")["tests"]

    def test_grids_of_two_streams_overlap_and_those_of_one_do_not(self):
        for places, overlap in [(["grid 0,stream 1", "grid 1,stream 2"], True), (["grid 0", "grid 1"], False)]:
            result, = self.results(self.write("t.litmus", placed(*places)))
            self.assertEqual(len(result["outcomes"]) > 1, overlap, places)

    def test_folded_gpus_overlap_and_say_so(self):
        result, = self.results(self.write("t.litmus", TWO_GPUS), "--fold-gpus")
        self.assertEqual((result["folded"], len(result["outcomes"]) > 1), (True, True))

    def test_waves_that_share_a_launch_count_each_instance_once(self):
        self.dogcat("run", "async/shuffle-fixed", "--iterations", 3_000_001, "--json", "r.json")
        result, = self.read_json("r.json")["tests"]
        self.assertEqual([outcome["count"] for outcome in result["outcomes"]], [3_000_001])

    def test_the_asynchronous_hazards_show_and_their_cures_hold(self):
        hazards = ["bulk-store", "bulk-store-own", "bulk-refill", "bulk-load-own", "copy-barrier", "arrive-remote",
                   "cluster-relaxed", "dependent-launch-after", "arrive-relaxed-remote", "bulk-load-barrier",
                   "bulk-publish-barrier", "expect-bytes"]
        for result in self.results(*(f"async/{name}-{form}" for name in hazards for form in ("broken", "fixed"))):
            if result["status"] == "skipped":
                self.skipTest(result["reason"])
            self.assertEqual((result["status"], result["target"]["count"] > 0),
                             ("pass", result["name"].endswith("broken")), result["name"])
