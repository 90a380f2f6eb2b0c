"""The engine on a real GPU: exact counts, placement, controls and faults."""

import subprocess

from support import DOGCAT, CliTest, needs_gpu

TWO_BLOCKS = "P0@cta 0 | P1@cta 1 ;"


def counts(test):
    return {tuple(outcome["state"].values()): outcome["count"] for outcome in test["outcomes"]}


@needs_gpu
class GpuEngine(CliTest):
    def run_tests(self, *arguments, status=0):
        self.dogcat("run", *arguments, "--json", "out.json", status=status)
        tests = self.read_json("out.json")["tests"]
        for test in tests:
            self.assertEqual(sum(outcome["count"] for outcome in test["outcomes"]), test["iterations"], test["name"])
        return tests

    def run_text(self, text, *arguments, status=0):
        return self.run_tests(self.write("t.litmus", text), *arguments, status=status)[0]

    def test_iterations_are_exact_from_one_to_past_32_bits(self):
        text = f"PTX one {{ x=0; }} {TWO_BLOCKS} atom.relaxed.gpu.add r0, x, 1 | ; exists (x == 1 /\\ P0:r0 == 0)"
        for iterations in (1, 1_000_003, 5_000_000_001):
            self.assertEqual(counts(self.run_text(text, "--iterations", iterations)), {("0", "1"): iterations})

    def test_values_that_nobody_expected_are_all_counted(self):
        test = self.run_text("""PTX ids { u32 P0:id = 0; }
            P0@cta 0 { id = static_cast<unsigned>(clock64()) % 49999 + 10; }
            exists (P0:id == 0)""", "--iterations", "100M")
        self.assertEqual(test["iterations"], 100_000_000)
        self.assertGreater(len(test["outcomes"]), 1 << 15, "more than the log holds before it ends a launch")
        self.assertTrue(all(10 <= int(value) < 50010 for value, in counts(test)))

    def test_threads_sit_where_the_test_puts_them(self):
        where = "{ block = blockIdx.x + 1; warp = threadIdx.x / 32; __threadfence(); }"
        compare = """{ if (!dogcat::spin_until([&] { return *(volatile unsigned*)&block != 0 &&
                                                            *(volatile unsigned*)&warp != 99; })) return;
                       near = (*(volatile unsigned*)&block == blockIdx.x + 1) *
                              (1 + (*(volatile unsigned*)&warp == threadIdx.x / 32)); }"""
        for first, second, near in (("cta 0", "cta 1", "0"), ("cta 0", "cta 0", "1"),
                                    ("cta 0,warp 0", "cta 0,warp 0", "2")):
            test = self.run_text(f"PTX seats {{ u32 block = 0; u32 warp = 99; u32 P1:near = 7; }} P0@{first} {where} "
                                 f"P1@{second} {compare} forall (P1:near == {near})", "--time", "100ms")
            self.assertIn((near,), counts(test))

    def test_the_classic_shapes_show_their_weak_outcomes(self):
        for test in self.run_tests(*(f"classic/{shape}-relaxed-gpu-two_blocks" for shape in ("MP", "SB", "LB"))):
            self.assertIn("weak", [outcome["verdict"] for outcome in test["outcomes"]], test["name"])
            self.assertLessEqual(test["target"]["warps"], test["target"]["count"])

    def test_core_is_conclusive_and_only_split_accesses_tear(self):
        for test in self.run_tests("core", "--strict"):
            self.assertGreaterEqual(test["iterations"], 10_000_000, test["name"])
            if test["condition"].startswith("~exists hybrid"):
                self.assertGreater(test["control"]["count"], 0, test["name"])
            if test["name"].startswith("tearing/split"):
                self.assertTrue(any(outcome["hybrid"] for outcome in test["outcomes"]), test["name"])

    def test_a_plain_spin_can_miss_its_flag_for_good(self):
        test, = self.run_tests("flags/spin-plain-none-plain-cached")
        self.assertTrue(any(outcome.get("timed_out") == ["P1"] for outcome in test["outcomes"]))
        self.assertEqual(test["status"], "pass")

    def test_the_gate_can_fire(self):
        self.dogcat("selftest")

    def test_a_narrowed_scope_is_caught_as_stale_data_or_as_a_hang(self):
        done = self.dogcat("selftest", "--faults", "message-store_load-gpu-ptx", "poll-relaxed-gpu-ptx")
        for load in ["ld.acquire.gpu", "ld.relaxed.gpu"]:
            self.assertRegex(done.stdout, f"caught +{load} in global memory is .cta")

    def test_a_replay_runs_under_the_recorded_settings(self):
        name = "classic/MP-relaxed-gpu-two_blocks"
        tuned, = self.run_tests(name, "--profile", "none")
        (self.folder / "out.json").rename(self.folder / "tuned.json")
        replayed, = self.run_tests(name, "--replay", "tuned.json")
        self.assertEqual(replayed["stress"], tuned["stress"])
        self.assertGreater(replayed["target"]["count"], 0)

    def test_a_fault_is_one_tests_error_and_the_rest_run(self):
        self.write("misaligned.litmus", f"PTX misaligned {{ u32 a[4]; }} {TWO_BLOCKS} "
                                        "st.volatile.u32 [a+2], 1 | ld.volatile.u32 r0, [a+2] ; exists (P1:r0 == 1)")
        self.write("wild.litmus", "PTX wild { u32 x = 0; } P0@cta 0 { *(volatile unsigned*)16 = x; } exists (x == 0)")
        tests = self.run_tests("misaligned.litmus", "wild.litmus", "classic/MP-relaxed-gpu-two_blocks", status=3)
        self.assertEqual([test["status"] for test in tests], ["error", "error", "pass"])
        self.assertIn("misaligned", tests[0]["reason"].lower())

    def test_two_processes_can_share_the_gpu(self):
        command = ["classic/MP-*-gpu-two_blocks", "--time", "400ms", "--strict"]
        with subprocess.Popen([DOGCAT, "run", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as other:
            self.run_tests(*command)
        self.assertEqual(other.returncode, 0)
