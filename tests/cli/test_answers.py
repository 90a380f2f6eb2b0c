"""The five questions: the findings in every format, and the ways to them from the help, `list` and a wrong command."""

import html
import os
import pty
import re
import shlex
import subprocess

import samples
from support import DOGCAT, REPOSITORY, CliTest

REFERENCE = REPOSITORY / "tests/cli/released/h200-core.json"


class Findings(CliTest):
    def test_a_file_written_without_findings_gets_the_same_ones_in_every_format(self):
        self.dogcat("merge", REFERENCE, "--json", "merged.json")
        findings = self.read_json("merged.json")["findings"]
        self.assertLessEqual({"tearing", "atomics", "flags", "zero-add"}, {finding["topic"] for finding in findings})
        whole = [test for test in self.read_json(REFERENCE)["tests"]
                 if test["name"].startswith("tearing/") and test["condition"].startswith("~exists")]
        total = f"{sum(test['iterations'] for test in whole):.1e}".replace("e+", "e")
        self.assertIn(f"Aligned 32-, 64- and 128-bit reads never tore (0 in {total})", findings[0]["text"])
        page = self.dogcat("report", REFERENCE, "--html", "-").stdout.split("<section")[0]
        for text in (self.dogcat("report", REFERENCE).stdout, html.unescape(re.sub("</?code>", "`", page)),
                     self.dogcat("report", REFERENCE, "--markdown", "-").stdout.split("\n|")[0]):
            for finding in findings:
                self.assertIn(finding["text"], text)

    def test_a_run_prints_them_before_its_last_line_and_its_lines_begin_as_they_did(self):
        name = "flags/spin-volatile-none-plain-cached"
        lines = self.dogcat("run", name, "atomics/add-zero-negative-f32-global", "--device", "cpu", "--iterations",
                            "100", "--json", "r.json").stdout.splitlines()
        self.assertEqual([line.split()[:3] for line in lines if name in line], [["pass", "CPU", name]])
        self.assertIn("[unsafe", next(line for line in lines if name in line))
        flag, zero = (finding["text"] for finding in self.read_json("r.json")["findings"])
        self.assertIn("put `__threadfence()` on both sides", flag)
        self.assertIn("-0.0 into 0.0", zero)
        self.assertEqual([line.split("  ")[-1] for line in lines[-4:-1]], [flag, zero, ""])
        self.assertRegex(lines[-5] + lines[-1], "say nothing about any GPU:PASS: ")

    def test_a_tile_can_be_pasted(self):
        for array, cycles in [("__shared__ float tile[32][32];", 32), ("float tile[32][32 + 1]", 1), ("32x34", 2),
                              ("double tile[32][33]", 2)]:
            self.dogcat("measure", "banks", "--predict", "--pattern", "tile[threadIdx.x][threadIdx.y]",
                        "--array", array, "--block", "dim3(32, 8)", "--json", "m.json")
            self.assertRegex(self.read_json("m.json")["findings"][0]["text"], f"should take {cycles} cycle", array)


class WaysIn(CliTest):
    def on_a_terminal(self, *arguments):
        master, slave = pty.openpty()
        with open(master, "rb", buffering=0) as screen, open(slave, "wb") as terminal:
            subprocess.run([DOGCAT, *arguments], stdout=terminal, env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"},
                           check=True, timeout=120)
            terminal.write(b"END\n")
            terminal.flush()
            return b"".join(iter(screen.readline, b"END\r\n")).decode()

    def test_the_help_gives_a_command_for_each_question(self):
        section = self.dogcat("--help").stdout.split("Five questions:\n")[1].split("\n\n")[0]
        self.assertEqual(section.count("?"), 5)
        runs = [shlex.split(words)[0] for words in re.findall("dogcat run (.*)", section)]
        self.assertEqual(len(runs), 4)
        self.dogcat("list", *runs)

    def test_list_is_short_on_a_terminal(self):
        page = self.on_a_terminal("list")
        self.assertLess(len(page.splitlines()), 50)
        self.assertRegex(page, r"tearing +\d+ tests +read-write, sentinel")

    def test_list_searches_in_cudas_words(self):
        for suite, words, found, other in [("atomics", "atomicCAS 128", "swap-cas-128", "swap-exch"),
                                           ("tearing/vector-type", "FLOAT4", "128-uint4", "uint2"),
                                           ("flags/scope", "__threadfence_block", "fences-cta", "fences-gpu")]:
            names = self.dogcat("list", suite, "--search", words, "--names").stdout
            self.assertEqual((found in names, other in names), (True, False), words)

    def test_a_wrong_command_points_to_the_right_one(self):
        self.write("my kernel.cu", "__global__ void k() {}\n")
        for words, status, hint in [
            (["run", "banks"], 2, "dogcat measure banks"),
            (["check", "my kernel.cu"], 2, "dogcat new 'my kernel.cu' --out 'my kernel.litmus'"),
            (["list", "flags", "--search", "no-such-word"], 2, "no test mentions"),
            (["measure", "zero-add"], 3, "dogcat check 'atomics/add-zero*'"),
            (["measure", "zero-add", "--device", "cpu"], 2, "dogcat check 'atomics/add-zero*'"),
        ]:
            errors = self.dogcat(*words, status=status, env=samples.NO_GPU).stderr
            self.assertEqual((hint in errors, re.findall("--predict|--device cpu", errors)), (True, []), errors)
