"""`dogcat measure`, and through it what the program says when the driver or the toolchain fails."""

import json
import unittest

from support import FAKE_DRIVER, CliTest, needs_gpu

NO_DRIVER = {"DOGCAT_LIBCUDA": "/no/such/libcuda.so.1"}


class PredictionTest(CliTest):
    def test_without_a_gpu_the_prediction_is_given_and_said_to_be_one(self) -> None:
        done = self.dogcat("measure", "banks", "--json", "-", env=NO_DRIVER)
        self.assertIn("Nothing is timed", done.stderr)
        rows = {row["label"]: row for row in json.loads(done.stdout)["measurements"][0]["rows"]}
        self.assertEqual([rows[f"stride {stride}"]["predicted"] for stride in (1, 2, 32, 33)], [1, 2, 32, 1])
        self.assertFalse(any(row.get("median") for row in rows.values()))

    def test_a_pattern_of_ones_own(self) -> None:
        done = self.dogcat("measure", "banks", "--predict", "--pattern", "lane * 4", "--width", "64")
        self.assertRegex(done.stdout, r"a\[lane \* 4\].*\n  64-bit load +8\n")

    def test_what_cannot_be_done_is_refused(self) -> None:
        for arguments, status, words in [
            (["zero-add"], 3, "timing needs a GPU"),
            (["banks", "--device", "0"], 3, "timing needs a GPU"),
            (["banks", "--device", "cpu"], 2, "--predict"),
            (["bank"], 2, "banks"),
            (["banks", "--pattern", "lane +"], 2, "column 7"),
            (["banks", "--width", "64"], 2, "needs a --pattern"),
            (["zero-add", "--pattern", "lane"], 2, "for 'banks' only"),
            (["banks", "--json", "no/folder/out.json"], 2, "no/folder"),
        ]:
            with self.subTest(arguments):
                self.assertIn(words, self.dogcat("measure", *arguments, status=status, env=NO_DRIVER).stderr)


@unittest.skipUnless(FAKE_DRIVER.exists(), "built without a CUDA toolkit")
class FakeDriverTest(CliTest):
    def measure(self, *arguments: str, status: int = 0, **env: str) -> str:
        settings = {"DOGCAT_LIBCUDA": str(FAKE_DRIVER), "DOGCAT_CACHE_DIR": str(self.folder / "cache"), **env}
        return self.dogcat("measure", "--device", "0", *arguments, status=status, env=settings).stderr

    def test_both_measurements_reach_the_file_with_their_device(self) -> None:
        self.measure("--json", "out.json")
        results = self.read_json("out.json")
        self.assertEqual([measurement["name"] for measurement in results["measurements"]], ["banks", "zero-add"])
        self.assertIn("zero-add", [finding["topic"] for finding in results["findings"]])
        device = results["devices"][0]
        self.assertEqual((device["arch"], device["driver"]), ("sm_90", "CUDA 12.2"))
        self.assertEqual(device["uuid"], "GPU-ab000000-0000-0000-0000-000000000000")

    def test_each_driver_failure_says_what_to_do(self) -> None:
        for failure, words in [
            ("cuInit:34", "stubs folder"),
            ("cuInit:803", "reboot"),
            ("cuDevicePrimaryCtxRetain:46", "exclusive"),
            ("cuMemAlloc_v2:2", "hold the GPU's memory"),
            ("cuModuleLoadData:200", "driver CUDA 12.2 may be older than the compiler"),
            ("cuLaunchKernelEx:701", "launching 1 blocks of 1024 threads"),
            ("cuMemcpyDtoH_v2:700", "the GPU faulted"),
            ("cuMemcpyDtoH_v2:716", "aligned to its own size"),
        ]:
            with self.subTest(failure):
                self.assertIn(words, self.measure("banks", status=3, FAKE_DRIVER_FAILS=failure))

    def test_a_compiler_that_does_not_fit_is_named(self) -> None:
        self.assertRegex(self.measure(status=3, FAKE_DRIVER_ARCH="99"), r"(?s)cannot compile for sm_990.*a newer")
        self.assertRegex(self.measure(status=3, FAKE_DRIVER_ARCH="3"), r"(?s)cannot compile for sm_30.*an older")
        self.assertIn("DOGCAT_NVRTC names", self.measure(status=3, DOGCAT_NVRTC="/no/such/library"))

    def test_a_pattern_may_not_overrun_the_array(self) -> None:
        self.assertIn("lane 13 has the index 13000", self.measure("banks", "--pattern", "lane * 1000", status=2))

    def test_a_damaged_cache_heals(self) -> None:
        self.measure("banks")
        (entry,) = (self.folder / "cache/kernels").iterdir()
        whole = entry.stat().st_size
        entry.write_bytes(entry.read_bytes()[:100])
        self.measure("banks")
        self.assertEqual(entry.stat().st_size, whole)

    def test_no_writable_home_is_needed(self) -> None:
        home = str(self.write("home", "a file, not a folder"))
        self.measure("banks", DOGCAT_CACHE_DIR="", XDG_CACHE_HOME="", HOME=home, TMPDIR=str(self.folder))
        self.assertEqual(len(list(self.folder.glob("dogcat-kernels-*/kernel-*"))), 1)
        self.measure("banks", DOGCAT_CACHE_DIR=home)


@needs_gpu
class GpuTest(CliTest):
    def test_a_tile_is_timed_and_has_a_finding(self) -> None:
        done = self.dogcat("measure", "banks", "--device", "0", "--pattern", "t[tx][ty]", "--array", "32x32",
                           "--block", "32x8", "--json", "-")
        self.assertIn("shared memory took", json.loads(done.stdout)["findings"][0]["text"])

    def test_every_row_has_a_median_within_its_quartiles(self) -> None:
        measurements = json.loads(self.dogcat("measure", "--json", "-").stdout)["measurements"]
        self.assertEqual(len(measurements), 2)
        for row in measurements[0]["rows"] + measurements[1]["rows"]:
            self.assertTrue(0 < row["lower_quartile"] <= row["median"] <= row["upper_quartile"], row)
