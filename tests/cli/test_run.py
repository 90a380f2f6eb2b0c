"""`dogcat run` and `dogcat selftest` on the CPU back end: exit statuses, output and selection."""

import json
import os
import pty
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import samples
from samples import NO_GPU, ON_CPU
from support import DOGCAT, CliTest

BRIEFLY = (*ON_CPU, "--iterations", "1k")


class Run(CliTest):
    def files(self, *texts):
        return [self.write(f"{index}.litmus", text) for index, text in enumerate(texts)]

    def test_exit_statuses(self):
        passes, fails, skipped, silent = samples.passing(), samples.failing(), samples.skipped(), samples.inconclusive()
        for texts, flags, status, why in [
            ([passes], [], 0, "nothing failed"),
            ([passes, fails], [], 1, "a claim broke"),
            ([passes, skipped], ["--strict"], 0, "a skip is no failure"),
            ([skipped], [], 3, "nothing but skips"),
            ([silent], [], 0, "inconclusive is tolerated"),
            ([silent, passes], ["--strict"], 4, "but not with --strict"),
            ([silent, fails], ["--strict"], 1, "a failure outranks it"),
            ([passes, "PTX broken {"], [], 2, "one bad file stops the run before it starts"),
        ]:
            with self.subTest(why):
                self.dogcat("run", *self.files(*texts), *BRIEFLY, *flags, status=status)

    def test_without_a_gpu_only_cpu_and_auto_run(self):
        test = self.files(samples.passing())
        for flags in ([], ["--device", "0"], ["--device", "0,2"], ["--device", "all"]):
            with self.subTest(flags):
                done = self.dogcat("run", *test, *flags, "--json", "r.json", env=NO_GPU, status=3)
                self.assertRegex(done.stderr, "driver|toolkit|GPU")
                self.assertEqual(os.listdir(self.folder), ["0.litmus"])
        self.dogcat("selftest", env=NO_GPU, status=3)
        done = self.dogcat("run", *test, "--device", "auto", "--json", "r.json", env=NO_GPU)
        self.assertIn("falling back to the CPU", done.stderr)
        self.assertEqual(self.read_json("r.json")["devices"][0]["kind"], "cpu")

    def test_json_on_standard_output_is_alone_and_exact(self):
        for text, count in [("1", 1), ("10k", 10_000), ("1e3", 1000), ("12_345", 12_345)]:
            done = self.dogcat("run", *self.files(samples.passing()), *ON_CPU, "--iterations", text, "--seed", 7,
                               "--json", "-")
            results = json.loads(done.stdout)
            self.assertEqual((results["complete"], results["seed"]), (True, 7))
            self.assertEqual(results["tests"][0]["iterations"], count)
            self.assertEqual(sum(outcome["count"] for outcome in results["tests"][0]["outcomes"]), count)
            self.assertIn("PASS", done.stderr)

    def test_every_format_is_written_and_nothing_else(self):
        self.dogcat("run", *self.files(samples.passing(), samples.failing()), *BRIEFLY, "--json", "é r.json",
                    "--junit", "r.xml", "--html", "r.html", status=1)
        self.assertEqual(sorted(os.listdir(self.folder)), ["0.litmus", "1.litmus", "r.html", "r.xml", "é r.json"])
        self.assertEqual(len(ElementTree.parse(self.folder / "r.xml").findall(".//failure")), 1)
        self.assertIn("<svg", (self.folder / "r.html").read_text())

    def test_a_log_has_one_plain_line_a_test_and_each_says_cpu(self):
        names = [f"t{index}" for index in range(6)]
        for limit in (["--iterations", "1k"], ["--budget", "1s"]):
            done = self.dogcat("run", *self.files(*map(samples.passing, names)), *ON_CPU, *limit)
            lines = [line.split() for line in done.stdout.splitlines() if line.startswith("pass")]
            self.assertEqual([line[1:3] for line in lines], [["CPU", name] for name in names])
            self.assertNotIn("verdict", done.stdout)
            self.assertNotIn("\x1b", done.stdout + done.stderr)
            self.assertIn("CPU", done.stdout.splitlines()[-1])

    def test_a_terminal_gets_colour_and_a_progress_bar(self):
        for no_color in ("", "1"):
            reader, writer = pty.openpty()
            with subprocess.Popen([DOGCAT, "run", *self.files(samples.passing()), *ON_CPU, "--time", "300ms"],
                                  stdout=writer, stderr=writer,
                                  env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color}):
                screen = b""
                while b"PASS" not in screen:
                    screen += os.read(reader, 4096)
            os.close(reader)
            os.close(writer)
            self.assertIn(b"0/1 on the CPU", screen)
            self.assertEqual(b"\x1b[32m" in screen, not no_color)

    def test_fail_fast_stops_and_is_incomplete(self):
        tests = self.files(samples.failing(), *(samples.passing(f"t{index}") for index in range(30)))
        self.dogcat("run", *tests, *ON_CPU, "--time", "1s", "--fail-fast", "--json", "r.json", status=1)
        results = self.read_json("r.json")
        self.assertFalse(results["complete"])
        self.assertLess(len(results["tests"]), len(tests))

    def test_shards_cover_every_test_once_and_merge(self):
        names = [f"t{index}" for index in range(7)]
        tests = self.files(*map(samples.passing, names))
        for shard in (1, 2, 3):
            self.dogcat("run", *tests, *BRIEFLY, "--shard", f"{shard}/3", "--json", f"{shard}.json")
        self.dogcat("merge", "1.json", "2.json", "3.json", "--json", "all.json")
        self.assertEqual(sorted(test["name"] for test in self.read_json("all.json")["tests"]), names)
        self.assertIn("empty", self.dogcat("run", *tests, *BRIEFLY, "--shard", "8/8", status=2).stderr)

    def test_replay_uses_the_recorded_settings(self):
        test = self.files(samples.passing())
        self.dogcat("run", *test, *BRIEFLY, "--json", "first.json")
        results = self.read_json("first.json")
        results["tests"][0]["stress"] = {"cpu_period_ns": 150}
        self.write("first.json", json.dumps(results))
        self.dogcat("run", *test, *BRIEFLY, "--replay", "first.json", "--json", "second.json")
        self.assertEqual(self.read_json("second.json")["tests"][0]["stress"], {"cpu_period_ns": 150})


class Selftest(CliTest):
    def test_the_gate_fires_on_real_races(self):
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("needs two cores")
        if b"__asan_init" in Path(DOGCAT).read_bytes():
            self.skipTest("under ASan, a store leaves the store buffer before the next load is made")
        done = self.dogcat("selftest", *ON_CPU, "--time", "60s")
        self.assertEqual(done.stdout.count("caught"), 4)
        self.assertIn("claimed never to happen", done.stdout)

    def test_planted_faults_are_caught_by_the_test_that_depends_on_them(self):
        done = self.dogcat("selftest", "--faults", "machine/barrier-message-shared-sync", "MP-relaxed-gpu-two_blocks",
                           "ordering/poll-relaxed-gpu-ptx", *ON_CPU)
        for line in ["caught +bar.sync is dropped +by machine/barrier-message-shared-sync",
                     "same code +ld.relaxed.gpu in global memory is .cta +in ordering/poll",
                     "no test +bar.arrive is dropped +no test has the instruction",
                     "no test +st.b32 in shared memory is split +the instruction is in 1 test, but no verdict",
                     "PASS: of [0-9]+ faults, 1 caught"]:
            self.assertRegex(done.stdout, line)

    def test_a_suite_that_catches_no_fault_fails(self):
        done = self.dogcat("selftest", "--faults", "MP-relaxed-gpu-two_blocks", *ON_CPU, "--time", "5ms", status=1)
        self.assertRegex(done.stdout, "FAIL: of [0-9]+ faults, 0 caught")
        self.assertIn("only with --faults", self.dogcat("selftest", "core", *ON_CPU, status=2).stderr)

    def test_it_fails_where_a_race_cannot_show(self):
        # One core drains its stores before it runs the other thread.
        core = {min(os.sched_getaffinity(0))}
        done = subprocess.run([DOGCAT, "selftest", *ON_CPU, "--time", "50ms"], capture_output=True, text=True,
                              preexec_fn=lambda: os.sched_setaffinity(0, core))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "MISSED +CPU +store-buffering")
