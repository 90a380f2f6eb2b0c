#!/usr/bin/python3
"""Runs clang-tidy on the project's sources, except those that have passed before and have not changed since.

Much of its time goes on parsing the standard library, so sources are linted in the units that are compiled. They
are joined as text, since some checks look at the main file alone.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dogcat-tidy"
CLANG_TIDY = "clang-tidy-22"  # older ones match in system headers too, and take three times as long
# The flags are GCC's, and clang finds a deprecated call inside libstdc++ 12's own std::stable_sort.
QUIRKS = ["-Wno-unknown-warning-option", "-Qunused-arguments", "-Wno-deprecated-declarations"]


@dataclass
class Unit:
    sources: list[Path]
    flags: list[str]
    joined: Path

    def join(self) -> None:
        self.joined.write_bytes(b"".join(source.read_bytes().rstrip(b"\n") + b"\n" for source in self.sources))

    def true_place(self, line: int) -> str:
        for source in self.sources:
            length = source.read_bytes().rstrip(b"\n").count(b"\n") + 1
            if line <= length:
                break
            line -= length
        return f"{source}:{line}"


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        included = re.findall(r'^#include "(.*)"', file.read_text(), re.M) if file.parent.name == "Unity" else [file]
        sources = [source for name in included if build not in (source := Path(name).resolve()).parents]
        if not sources:
            continue
        # GCC's precompiled header is of no use to clang, and each source must include what it needs.
        command = re.sub(r" -Winvalid-pch .*?-include (-Xclang )?\S+", "", entry["command"])
        # Nor does clang know GCC's passes, which change no diagnostic.
        words = [word for word in shlex.split(command) if not word.startswith("-f")]
        flags = [*words[1:words.index("-o")], "-iquote", str(sources[0].parent), *QUIRKS]
        name = "-".join(sources[0].relative_to(ROOT).parts)
        units.append(Unit(sources, flags, build / "tidy" / name))
    return units


def fingerprint(unit: Unit, settings: bytes) -> str:
    """Covers the flags and every file that the unit includes, comments and all, wherever the clone is."""
    rule = subprocess.run(["clang++-22", *unit.flags, "-w", "-M", unit.joined],
                          capture_output=True, text=True, check=False).stdout
    digest = hashlib.sha256(settings + " ".join(unit.flags).replace(str(ROOT), "").encode() + unit.joined.read_bytes())
    for name in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update(hashlib.sha256(Path(name).read_bytes()).digest())
    return digest.hexdigest()


def check(unit: Unit, settings: bytes) -> bool:
    unit.join()
    passed = PASSES / fingerprint(unit, settings)
    if passed.exists():
        return True
    done = subprocess.run([CLANG_TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit.joined, "--",
                           *unit.flags], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(re.sub(re.escape(str(unit.joined)) + r":(\d+)", lambda place: unit.true_place(int(place[1])),
                     done.stdout or done.stderr), flush=True)
        return False
    passed.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("paths", type=Path, nargs="*", help="only these folders, or the folders of these sources")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    chosen = {path.resolve() for path in arguments.paths}
    units = [unit for unit in read_units(build)
             if not chosen or any({source, source.parent} & chosen for source in unit.sources)]
    settings = subprocess.check_output([CLANG_TIDY, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    PASSES.mkdir(parents=True, exist_ok=True)
    (build / "tidy").mkdir(exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        verdicts = list(pool.map(lambda unit: check(unit, settings), units))
    print(f"{sum(verdicts)} of {len(verdicts)} units are clean")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
