"""What the scripts and the tests make of a machine, with stand-ins for its programs."""

import shutil
import subprocess

from support import REPOSITORY, CliTest, find_chromium

COMPILER = ["cuda-nvrtc-dev", "cuda-cudart-dev", "cuda-cccl", "cuda-nvcc-impl"]
DISASSEMBLER = ["cuda-nvdisasm"]


class Machine(CliTest):
    def program(self, path: str, script: str) -> None:
        self.write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def installs(self, driver=None, gpus=(), toolkit=None, tools=None):
        """The words after the channel in what install_cuda_tools asks of micromamba."""
        shutil.rmtree(self.folder)
        shutil.copytree(REPOSITORY / "scripts", self.folder / "scripts")
        self.program("bin/micromamba", 'echo "$*" > asked')
        self.program("bin/nvidia-smi", "exit 9" if not driver else
                     f'if [ $# = 0 ]; then echo "| CUDA Version: {driver} |"; else printf "%s\\n" {" ".join(gpus)}; fi')
        for name in ("nvcc", "nvdisasm"):
            self.program(f"bin/{name}", f"echo 'Cuda compilation tools, release {toolkit}'" if toolkit else "exit 1")
        self.write("include/nvrtc.h", "")
        for name in ("nvrtc", "nvrtc-dev", "nvdisasm") if tools else ():
            self.write(f".tools/conda-meta/cuda-{name}-{tools}.88-h0_0.json", "")
        asked = self.write("asked", "")
        subprocess.run(["bash", "-euo", "pipefail", "-c", "source scripts/common.sh; install_cuda_tools"], check=True,
                       cwd=self.folder, env={"PATH": f"{self.folder}/bin:/usr/bin:/bin"}, capture_output=True)
        return asked.read_text().partition("--channel conda-forge")[2].split()

    def test_the_quick_start_installs_cuda_tools_that_fit(self):
        for machine, newest, packages, why in [
            ({}, "13.0", COMPILER + DISASSEMBLER, "with no driver, the version that was run on a GPU"),
            (dict(driver="13.2", gpus=["9.0"]), "13.0", COMPILER + DISASSEMBLER, "and with a later one"),
            (dict(driver="12.2", gpus=["9.0"]), "12.2", COMPILER + DISASSEMBLER, "no newer than the driver"),
            (dict(driver="13.0", gpus=["8.0", "7.0"]), "12.99", COMPILER + DISASSEMBLER, "13 dropped Volta"),
            (dict(driver="12.2", gpus=["9.0"], toolkit="13.0"), "12.2", COMPILER + DISASSEMBLER, "a toolkit too new"),
            (dict(driver="12.4", gpus=["8.6"], toolkit="11.5"), "12.4", COMPILER + DISASSEMBLER, "Ubuntu 22.04's own"),
            (dict(driver="13.0", gpus=["12.0"], toolkit="12.0"), "13.0", COMPILER + DISASSEMBLER, "before Blackwell"),
            (dict(driver="12.2", gpus=["9.0"], tools="13.0"), "12.2", COMPILER + DISASSEMBLER, "from another machine"),
            (dict(driver="12.2", gpus=["9.0"], toolkit="12.8"), None, [], "the major version is what counts"),
            (dict(driver="12.2", gpus=["9.0"], toolkit="13.0", tools="12.2"), None, [], "the second time"),
        ]:
            with self.subTest(why):
                self.assertEqual(self.installs(**machine), [f"cuda-version>=12,<={newest}"] * bool(newest) + packages)

    def test_a_browser_that_is_a_snap_is_passed_over(self):
        for script, usable, why in [
            ("echo 'Chromium 120.0 built on Debian'", True, "a real one"),
            ("echo 'requires the chromium snap to be installed' >&2; exit 1", False, "Ubuntu's, in a container"),
            ("echo 'Chromium 120.0 snap'", False, "it has a /tmp of its own"),
        ]:
            with self.subTest(why):
                self.program("bin/chromium-browser", script)
                self.assertEqual(find_chromium(str(self.folder / "bin")) is not None, usable)
