"""What the end-to-end tests share: the program under test, a scratch folder, and skipping without a GPU."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Mapping, Optional, Union

REPOSITORY = Path(__file__).resolve().parents[2]
DOGCAT = os.path.abspath(os.environ.get("DOGCAT", REPOSITORY / "build/bin/dogcat"))
FAKE_DRIVER = Path(DOGCAT).parents[1] / "tests/libfake_driver.so"
CORPUS = Path(os.environ.get("DOGCAT_CORPUS_DIR", REPOSITORY / "no-corpus"))

Argument = Union[str, int, Path]


@functools.lru_cache(maxsize=None)
def has_gpu() -> bool:
    listing = subprocess.run([DOGCAT, "devices"], capture_output=True, text=True, check=True).stdout
    return any(line.startswith("GPU 0 ") for line in listing.splitlines())


def needs_gpu(test: Any) -> Any:
    """Decorates a test or a class."""
    return unittest.skipUnless(has_gpu(), "needs a GPU")(test)


def find_chromium(path: Optional[str] = None) -> Optional[str]:
    """Ubuntu's is a snap, which does not start in a container and cannot read the tests' temporary files."""
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if program := shutil.which(name, path=path):
            done = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
            if done.returncode == 0 and "snap" not in done.stdout:
                return program
    return None


class CliTest(unittest.TestCase):
    """Each test runs the program in a scratch folder of its own, `self.folder`."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="dogcat-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, content: Union[str, bytes]) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def skip_without(self, *tools: str) -> None:
        """`tools` are rows of `dogcat devices`. The compiler there is NVRTC, which a build without CUDA lacks."""
        if missing := re.search(rf"^({'|'.join(tools)}) +missing.*", self.dogcat("devices").stdout, re.MULTILINE):
            self.skipTest(missing[0])

    def read_json(self, name: Union[str, Path]) -> Any:
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def dogcat(self, *arguments: Argument, status: Optional[int] = 0, env: Optional[Mapping[str, str]] = None,
               timeout: float = 600) -> "subprocess.CompletedProcess[str]":
        """Runs the program and checks its exit status, unless `status` is None. `env` adds to the environment."""
        done = subprocess.run([DOGCAT, *map(str, arguments)], cwd=self.folder, env={**os.environ, **(env or {})},
                              stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace",
                              timeout=timeout, check=False)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{done.args}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
        return done
