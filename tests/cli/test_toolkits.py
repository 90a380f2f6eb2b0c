"""The choice among several CUDA toolkits, with stand-ins for them and for the driver."""

import shutil
import unittest

import samples
from support import FAKE_DRIVER, CliTest

FAKE_NVRTC = FAKE_DRIVER.with_name("libfake_nvrtc.so")


@unittest.skipUnless(FAKE_NVRTC.exists(), "built without a CUDA toolkit")
class Toolkits(CliTest):
    def setUp(self):
        super().setUp()
        # No real nvdisasm is newer than these, within a major version.
        for major in (11, 12, 13):
            shutil.copy(FAKE_NVRTC, self.write(f"{major}/lib/libnvrtc.so.{major}", ""))
            for name in ("nvcc", "ptxas", "nvdisasm"):
                script = f"#!/bin/sh\n[ $1 = --version ] && echo 'release {major}.99' || {{ echo $0 >&2; exit 1; }}\n"
                self.write(f"{major}/bin/{name}", script).chmod(0o755)

    def machine(self, order, driver, arch, **more):
        return {"DOGCAT_LIBCUDA": str(FAKE_DRIVER), "FAKE_DRIVER_VERSION": str(driver), "FAKE_DRIVER_ARCH": str(arch),
                "PATH": ":".join(f"{self.folder}/{major}/bin" for major in order),
                "LD_LIBRARY_PATH": ":".join(f"{self.folder}/{major}/lib" for major in order),
                "DOGCAT_NVRTC": "", "DOGCAT_NVCC": "", "DOGCAT_NVDISASM": "", **more}

    def test_the_first_nvrtc_that_fits_compiles_and_is_recorded(self):
        test = self.write("a.litmus", samples.passing())
        for order, driver, arch, chosen, why in [
            ((13, 12), 13000, 9, 13, "both fit"),
            ((12, 13), 13000, 9, 12, "so the order decides"),
            ((13, 12), 12020, 9, 12, "the driver is too old for 13"),
            ((13, 12), 13000, 7, 12, "13 dropped Volta"),
            ((12, 13), 13000, 10, 13, "12.2 came before Blackwell"),
        ]:
            with self.subTest(why):
                env = self.machine(order, driver, arch)
                listing = self.dogcat("devices", env=env).stdout
                self.assertRegex(listing, rf"compiler +NVRTC {chosen}\.")
                self.assertNotIn("warning", listing)
                self.dogcat("run", test, "--json", "r.json", env=env, status=3)
                results = self.read_json("r.json")
                self.assertIn(f"NVRTC {chosen}.", results["devices"][0]["compiler"])
                self.assertIn(f"the stand-in for {chosen}", results["tests"][0]["reason"])

    def test_devices_warns_of_a_bad_pair(self):
        for variable, path, driver, arch, words in [
            ("NVRTC", "13/lib/libnvrtc.so.13", 12020, 9, r"NVRTC 13.0 makes code that a driver for CUDA 12.2 cannot"),
            ("NVRTC", "13/lib/libnvrtc.so.13", 13000, 7, r"NVRTC 13.0 cannot compile for sm_70\n.*CUDA 12"),
            ("NVRTC", "12/lib/libnvrtc.so.12", 13000, 10, r"NVRTC 12.2 cannot compile for sm_100\n.*CUDA 12.8"),
            ("NVCC", "13/bin/nvcc", 12020, 9, r"nvcc 13.99 makes code that a driver"),
            ("NVDISASM", "13/bin/nvdisasm", 13000, 7, r"nvdisasm 13.99 cannot read sm_70\n.*CUDA 12"),
            ("NVRTC", "12/lib/libnvrtc.so.12", 12020, 6, r"dogcat needs sm_70"),
        ]:
            with self.subTest(words):
                env = self.machine((12, 13), driver, arch, **{f"DOGCAT_{variable}": str(self.folder / path)})
                self.assertRegex(self.dogcat("devices", env=env).stdout, "warning: " + words)

    def test_programs_are_chosen_to_fit_too(self):
        self.write("k.cu", "__global__ void k(int* x) { *x = 1; }")
        test = self.write("k.litmus", 'PTX k\n{ s32 x; }\nsource "k.cu"\nlaunch k<<<1, 1>>>(x)\n')
        for order, arch, chosen, why in [((11, 12, 13), 9, 13, "the newest reads all"), ((13, 12), 7, 12, "but Volta")]:
            with self.subTest(why):
                listing = self.dogcat("devices", env=self.machine(order, 12020, arch)).stdout
                self.assertIn(f"{self.folder}/{chosen}/bin/nvdisasm", listing)
                self.assertNotIn("warning", listing)
        self.write("12/bin/nvcc", "#!/bin/sh\n[ $1 = --version ] && echo 'release 12.2' || : > used\n")
        self.dogcat("check", test, env=self.machine((11, 13, 12), 12020, 9), status=None)
        self.assertTrue((self.folder / "used").exists())
