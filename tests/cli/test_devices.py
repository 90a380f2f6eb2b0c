"""`run` on several GPUs, and after device faults, against a stand-in for the driver."""

import re
import unittest

import samples
from support import FAKE_DRIVER, CliTest


@unittest.skipUnless(FAKE_DRIVER.exists(), "built without a CUDA toolkit")
class Naming(CliTest):
    def devices(self, **env):
        return self.dogcat("devices", env={"DOGCAT_LIBCUDA": str(FAKE_DRIVER), "CUDA_DEVICE_ORDER": "", **env}).stdout

    def test_a_gpu_is_named_as_nvidia_smi_names_it(self):
        self.assertRegex(self.devices(), r" GPU-ab0{6}-[0-]+, bus 00000001:01:01\.0\n")
        self.assertIn(" MIG-ab000000-", self.devices(FAKE_DRIVER_NAME="NVIDIA H100 80GB HBM3 MIG 1g.10gb"))

    def test_numbers_that_may_differ_from_those_of_nvidia_smi_are_said_to(self):
        self.assertIn("fastest first", self.devices(FAKE_DRIVER_GPUS="2"))
        self.assertNotIn("fastest first", self.devices(FAKE_DRIVER_GPUS="2", CUDA_DEVICE_ORDER="PCI_BUS_ID"))
        self.assertNotIn("fastest first", self.devices())


@unittest.skipUnless(FAKE_DRIVER.exists(), "built without a CUDA toolkit")
class Requirements(CliTest):
    def test_atomics_on_host_memory_are_skipped_behind_pcie(self):
        env = {"DOGCAT_LIBCUDA": str(FAKE_DRIVER), "FAKE_DRIVER_HOST_ATOMICS": "0"}
        self.dogcat("run", "ordering/counter-sys_host-ptx", "--json", "r.json", env=env, status=3)
        test, = self.read_json("r.json")["tests"]
        self.assertEqual(test["status"], "skipped")
        self.assertIn("no native atomics", test["reason"])

    def test_show_says_what_an_instruction_needs_and_leaves_out_the_assemblers_log(self):
        path = self.write("a.litmus", "PTX a { x; } P0@cta 0; ld.L2::256B r0, x; exists (P0:r0 == 0)")
        self.assertIn("needs sm_80", self.dogcat("show", path, "--ptx", "--arch", "sm_75", status=3).stderr)
        self.assertIn(".L2::256B", self.dogcat("show", path, "--ptx", "--arch", "sm_90a").stdout)


@unittest.skipUnless(FAKE_DRIVER.exists(), "built without a CUDA toolkit")
class FaultingGpus(CliTest):
    def setUp(self):
        super().setUp()
        self.tests = [self.write(f"{name}.litmus", samples.passing(name)) for name in ("first", "second")]
        self.env = {"DOGCAT_LIBCUDA": str(FAKE_DRIVER), "FAKE_DRIVER_GPUS": "2",
                    "FAKE_DRIVER_FAILS": "cuLaunchKernelEx:716"}  # a misaligned address

    def run_on(self, devices):
        done = self.dogcat("run", *self.tests, "--device", devices, "--json", "r.json", env=self.env, status=3)
        return done.stdout, self.read_json("r.json")

    def test_every_gpu_runs_every_test_and_is_blamed_by_uuid(self):
        output, results = self.run_on("all")
        self.assertEqual([(test["device"], test["name"], "faulted" in test["reason"]) for test in results["tests"]],
                         [(0, "first", True), (0, "second", True), (1, "first", True), (1, "second", True)])
        uuids = {device["uuid"] for device in results["devices"]}
        self.assertEqual(len(uuids), 2)
        for uuid in uuids:
            self.assertRegex(output, f"error: second on .*{uuid}")

    def test_a_missing_gpu_in_a_list_is_an_error_of_its_own_tests(self):
        _, results = self.run_on("5,1")
        self.assertEqual(["there is no GPU 5" in test["reason"] for test in results["tests"]],
                         [True, True, False, False])

    def test_auto_does_not_hide_a_broken_gpu_behind_the_cpu(self):
        _, results = self.run_on("auto")
        self.assertEqual([device["kind"] for device in results["devices"]], ["gpu"])

    def test_each_nvrtc_has_results_of_its_own(self):
        self.skip_without("compiler")
        library = re.search(r"/\S*libnvrtc\S*", self.dogcat("devices", env=self.env).stdout)[0]
        self.write("toolkit/lib/libnvrtc.so.12", "not a library")
        command = ["run", self.tests[0], "--nvrtc", "toolkit", "--nvrtc", library, "--json", "r.json"]
        self.assertRegex(self.dogcat(*command, env=self.env, status=3).stdout, r"GPU 0, NVRTC 1\d\.\d")
        tests = self.read_json("r.json")["tests"]
        self.assertEqual([test["device"] for test in tests], [0, 1])
        self.assertIn("toolkit/lib/libnvrtc.so.12", tests[0]["reason"])
        self.assertIn("faulted", tests[1]["reason"])
        for arguments, words in [([*command[:4], "--json", "r.json", "--resume"], "it had --nvrtc"),
                                 ([*command, "--nvrtc", "toolkit/lib"], "twice"),
                                 ([*command, "--nvrtc", "nowhere"], "there is no NVRTC at 'nowhere'"),
                                 ([*command, "--device", "cpu"], "is for a GPU")]:
            self.assertIn(words, self.dogcat(*arguments, env=self.env, status=2).stderr)
