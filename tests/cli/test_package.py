"""The installed program and the packages, used away from the checkout."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import List

from support import DOGCAT, REPOSITORY, Argument, CliTest

BUILD = Path(DOGCAT).parents[1]
SHIPPED = ["bin/dogcat-plot", "bin/dogcat-slurm", "share/bash-completion/completions/dogcat",
           "share/doc/dogcat/LICENSE", "share/doc/dogcat/docs/install.md", "share/doc/dogcat/examples/sync.cuh",
           "share/dogcat/results.schema.json"]


class Recipe(CliTest):
    def test_the_conda_recipe_has_the_version_of_the_program(self) -> None:
        recipe = (REPOSITORY / "conda/recipe.yaml").read_text(encoding="utf-8")
        self.assertEqual(re.search(r"^  version: (.*)", recipe, re.MULTILINE)[1],
                         self.dogcat("--version").stdout.split()[1])


@unittest.skipUnless((BUILD / "CPackConfig.cmake").exists(), "needs the program's build folder")
class Package(CliTest):
    def call(self, *command: Argument) -> str:
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, f"{done.args}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
        return done.stdout

    def pack(self, generator: str, pattern: str) -> Path:
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder)
        return next(self.folder.glob(pattern))

    def check_prefix(self, prefix: Path, tests: List[str]) -> None:
        for name in SHIPPED:
            self.assertGreater((prefix / name).stat().st_size, 0, name)
        self.assertIn("dogcat-slurm --out", self.call(prefix / "bin/dogcat-slurm", "--help"))
        program = prefix / "bin/dogcat"
        self.call(program, "run", *tests, "--device", "cpu", "--iterations", "1k", "--json", "results.json")
        self.call(program, "report", "results.json", "--html", "report.html")
        name = self.read_json("results.json")["tests"][0]["name"]
        self.assertIn(name, (self.folder / "report.html").read_text(encoding="utf-8"))

    def test_the_installed_program_runs_core_and_makes_its_report(self) -> None:
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "a prefix")
        self.check_prefix(self.folder / "a prefix", ["core"])

    def test_a_release_needs_no_library_of_the_compiler_that_built_it(self) -> None:
        if "CMAKE_BUILD_TYPE:STRING=Release" not in (BUILD / "CMakeCache.txt").read_text(encoding="utf-8"):
            self.skipTest("needs a release build")
        if "/" not in self.call("g++", "-print-file-name=libstdc++.a"):
            self.skipTest("needs a static libstdc++")
        needed = re.findall(r"NEEDED +([a-z][\w+]*)", self.call("objdump", "--private-headers", DOGCAT))
        self.assertIn("libc", needed)
        self.assertLessEqual(set(needed), {"libc", "libm", "libdl", "librt", "libpthread", "ld"})

    def test_the_archive_works_wherever_it_is_unpacked(self) -> None:
        archive = self.pack("TGZ", "dogcat-*.tar.gz")
        self.call("tar", "xzf", archive)
        self.check_prefix(self.folder / archive.name.removesuffix(".tar.gz"), ["idioms/work-stealing-broken"])

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_the_debian_package_works_and_needs_nothing_of_nvidia(self) -> None:
        package = self.pack("DEB", "dogcat_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libc6", depends)
        self.assertNotRegex(depends, "cuda|nvrtc|nvidia")
        self.call("dpkg-deb", "--extract", package, "root")
        self.check_prefix(self.folder / "root/usr", ["idioms/work-stealing-broken"])
