"""`dogcat export`: the file stands alone, builds with nvcc, and shows on a GPU what the program shows."""

import json
import os
import re
import shutil
import subprocess
import unittest

from support import FAKE_DRIVER, CliTest, needs_gpu

MESSAGE_PASSING = r"""PTX mp "ends in a backslash \\"
{ x; y; @outcome "stale" P1:r0 == 1 /\ P1:r1 == 0; }
 P0@cta 0            | P1@cta 1             ;
 st.relaxed.gpu x, 1 | ld.relaxed.gpu r0, y ;
 st.relaxed.gpu y, 1 | ld.relaxed.gpu r1, x ;
exists (P1:r0 == 1 /\ P1:r1 == 0)
"""
TEARING = """PTX torn {{ b{width} x = cat; }}
 P0@cta 0                                | P1@cta 1                       ;
 st.relaxed.gpu.b{width}{store} [x], dog | ld.relaxed.gpu.b{width} r0, [x] ;
exists hybrid(P1:r0)
"""
TORN_WRITE = "tearing/split-write-32-bytes-global"
HOST_THREAD = "PTX host { x; } P0@cta 0 | P1@host ; st.volatile x, 1 | ld.volatile r0, x ; exists (P1:r0 == 1)"

needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")


class ExportTest(CliTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("mp.litmus", MESSAGE_PASSING)

    def build(self, *options: str) -> None:
        done = subprocess.run(["nvcc", *options, "test.cu", "-o", "test"], cwd=self.folder, capture_output=True,
                              text=True, check=False)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_the_file_includes_none_of_dogcats_headers_and_holds_the_verdicts(self) -> None:
        done = self.dogcat("export", "mp.litmus", "--profile", "none")
        self.assertIn("untuned", done.stderr)
        self.assertNotIn('#include "', done.stdout)
        self.assertIn('{{0x1, 0x0}, {true, "weak: stale"}}', done.stdout)

    def test_it_holds_the_verdicts_of_hybrids(self) -> None:
        for why, width, store, words, grade in [
                ("bytes stored one by one", 32, "align1", "0xc3c2d1d0", '{true, "unspecified, hybrid'),
                ("any bytes, not only a prefix", 64, "align1", "0xc3d2c1d0, 0xd7c6c5c4", '{true, "unspecified, hybrid'),
                ("a tear that the model forbids is the one to report", 64, "", "0xd3d2d1d0, 0xc7c6c5c4",
                 '{true, "forbidden, hybrid'),
                ("too many bytes go by pairs", 128, "", "0xc3c2d1d0, 0xc7c6c5c4, 0xcbcac9c8, 0xdfdedddc",
                 '{true, "forbidden, hybrid')]:
            with self.subTest(why):
                self.write("torn.litmus", TEARING.format(width=width, store=store and "." + store))
                self.assertIn("{{" + words + "}, " + grade, self.dogcat("export", "torn.litmus").stdout)

    @needs_nvcc
    def test_outcomes_that_it_cannot_grade_are_not_reported_as_a_zero(self) -> None:
        source = self.dogcat("export", TORN_WRITE).stdout
        for unforeseen, conclusion in [("", "\n7 of 107 iterations gave an outcome that the test asks about"),
                                       ("counts.erase({0xc3c2d1d0}); counts[{5}] = 3;",
                                        "\n3 of 103 iterations gave unforeseen values (?)")]:
            with self.subTest(conclusion):
                stand_in = ("Counts counts{{{0xc3c2c1c0}, 100}, {{0xc3c2d1d0}, 7}};" + unforeseen +
                            "print_histogram(experiment, counts); return 0;")
                self.write("test.cu", re.sub(r"return run_experiment\(.*", stand_in, source))
                self.build()
                output = subprocess.run([self.folder / "test"], capture_output=True, text=True, check=True).stdout
                self.assertIn(conclusion, output)
                self.assertNotRegex(output, r"\n0 ")

    def test_replay_takes_the_settings_of_a_gpu_run_of_the_same_test(self) -> None:
        self.dogcat("run", "mp.litmus", "--device", "cpu", "--iterations", "100", "--json", "run.json")
        self.assertIn("no GPU run", self.dogcat("export", "mp.litmus", "--replay", "run.json", status=2).stderr)
        results = self.read_json("run.json")
        results["devices"][0]["kind"] = "gpu"
        results["tests"][0]["stress"] = {"jitter": 1234}
        self.write("run.json", json.dumps(results))
        self.assertRegex(self.dogcat("export", "mp.litmus", "--replay", "run.json").stdout, r"jitter=1234\n.*1234U")
        self.write("mp.litmus", MESSAGE_PASSING.replace("x, 1", "x, 2"))
        self.dogcat("export", "mp.litmus", "--replay", "run.json", status=2)

    def test_what_cannot_be_exported_is_refused(self) -> None:
        self.assertIn("takes one test", self.dogcat("export", "classic", status=2).stderr)
        self.write("host.litmus", HOST_THREAD)
        self.assertIn("on the host", self.dogcat("export", "host.litmus", "--out", "test.cu", status=3).stderr)
        self.assertFalse((self.folder / "test.cu").exists())

    @needs_nvcc
    def test_it_builds_without_a_warning(self) -> None:
        for test, options in [("mp.litmus", []), ("machine/dsmem-message-push-relaxed", ["-arch=sm_90"]),
                              ("idioms/chained-scan-broken", [])]:
            with self.subTest(test):
                self.dogcat("export", test, "--out", "test.cu")
                self.build(*options)

    @needs_nvcc
    def test_a_kernel_brings_its_launcher_and_judges_outcomes_by_its_claim(self) -> None:
        self.skip_without("compiler")
        self.write("k.litmus", 'PTX k { s8 n; f32 f; } prelude { __global__ void k(signed char* n) { assert(*n); } }\n'
                   "launch k<<<1, 1, 0, 1>>>(n) launch k<<<1, 1, 0, 2>>>(n) forall (n < 0 /\\ f > 0.5)")
        source = self.dogcat("export", "k.litmus").stdout
        self.assertNotIn('#include "', source)
        verdicts = 'for (u128 n : {255, 1}) for (u128 f : {0x3f800000, 0}) printf("%d", experiment.is_target({n, f}));'
        self.write("test.cu", source.replace("  return run_waves(", verdicts + "  return run_waves("))
        self.build("-std=c++20")
        log = self.folder / "launches.txt"
        done = subprocess.run([self.folder / "test", "0.001"], capture_output=True, text=True, check=False,
                              env={**os.environ, "DOGCAT_LIBCUDA": str(FAKE_DRIVER), "FAKE_DRIVER_LOG": str(log)})
        self.assertTrue(done.stdout.startswith("0111k on Fake GPU: forall"), done)
        self.assertEqual(log.read_text().splitlines()[1:3], ["dogcat_wave gpu 0 peers 0 after 0"] * 2)

    @needs_gpu
    @needs_nvcc
    def test_it_reproduces_a_kernels_wrong_result(self) -> None:
        self.dogcat("export", "idioms/block-lock-kernel-broken", "--out", "test.cu")
        self.build("-std=c++20")
        output = subprocess.run([self.folder / "test"], capture_output=True, text=True, check=True).stdout
        self.assertRegex(output, r"\n[1-9]\d* of \d+ iterations gave an outcome that the test asks about")

    @needs_gpu
    @needs_nvcc
    def test_it_reproduces_the_weak_outcome(self) -> None:
        self.dogcat("run", "mp.litmus", "--time", "1s", "--json", "run.json")
        self.dogcat("export", "mp.litmus", "--replay", "run.json", "--out", "test.cu")
        self.build("-arch=native")
        output = subprocess.run([self.folder / "test"], capture_output=True, text=True, check=True).stdout
        self.assertRegex(output, r"\* +[1-9]\d*  P1:r0=1 P1:r1=0 +weak: stale")

    @needs_gpu
    @needs_nvcc
    def test_it_reproduces_a_torn_value(self) -> None:
        self.dogcat("export", TORN_WRITE, "--out", "test.cu")
        self.build("-arch=native")
        output = subprocess.run([self.folder / "test"], capture_output=True, text=True, check=True).stdout
        self.assertRegex(output, r"\n[1-9]\d* of \d+ iterations gave an outcome that the test asks about")
