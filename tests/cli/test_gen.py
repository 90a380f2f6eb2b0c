"""`dogcat gen`, and the suite that it derives."""

import json
import shlex

from support import REPOSITORY, CliTest


class Gen(CliTest):
    def test_files_carry_the_names_that_list_prints(self) -> None:
        sample = ("gen", "--threads", 4, "--limit", 140, "--seed", 5)
        self.assertIn("wrote 140 tests", self.dogcat(*sample, "--out", "a folder/é").stdout)
        names = sorted(self.dogcat(*sample, "--list").stdout.split())
        self.assertEqual(sorted(path.stem for path in (self.folder / "a folder/é").iterdir()), names)
        checked = json.loads(self.dogcat("check", "a folder", "--json", "-").stdout)
        self.assertEqual(sorted(test["name"] for test in checked["tests"]), names)

    def test_filters_agree_with_check(self) -> None:
        for kind, holds in [("allowed", True), ("forbidden", False), ("minimal", False)]:
            with self.subTest(kind):
                self.dogcat("gen", "--threads", 3, "--limit", 50, "--filter", kind, "--out", kind)
                checked = json.loads(self.dogcat("check", kind, "--json", "-").stdout)
                self.assertEqual([test["condition_holds"] for test in checked["tests"]], [holds] * 50)

    def test_tests_from_before_are_pointed_out(self) -> None:
        self.write("out/old.litmus", "")
        self.assertIn("also holds 1 from before", self.dogcat("gen", "--limit", 3, "--out", "out").stderr)

    def test_bad_requests_write_nothing(self) -> None:
        self.write("file", "")
        for arguments, message in [
            ("--threads 2", "either --out or --list"),
            ("--threads 5 --out out", "2, 3, 4"),
            ("--threads 3 --out out", "--limit"),
            ("--limit 0 --out out", "1 to 100000"),
            ("--limit many --out out", "many"),
            ("--shapes PM --out out", "MP, SB"),
            ("--threads 2 --shapes IRIW --out out", "--threads 4"),
            ("--scopes warp --out out", "cta, cluster, gpu and sys"),
            ("--forms atomic --out out", "plain, atom, red"),
            ("--shapes SB --forms bar --out out", "no test of this space"),
            ("--scopes sys --filter minimal --out out", "no test of this space"),
            ("--limit 1 --out file/out", "cannot make the folder"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.dogcat("gen", *shlex.split(arguments), status=2).stderr)
                self.assertFalse((self.folder / "out").exists())


class Conformance(CliTest):
    def test_the_suite_is_what_the_generator_and_the_checker_give(self) -> None:
        kept = (REPOSITORY / "litmus/generator/conformance.txt").read_text(encoding="utf-8")
        spaces = ["--threads 3", "--shapes IRIW", "--shapes MP,S,LB,CoRR --forms atom,red",
                  "--shapes MP,S,LB,WRC,ISA2 --forms bar", "--scopes cluster",
                  "--shapes MP --scopes sys --forms from_cpu,to_cpu"]
        derived = "".join(self.dogcat("gen", *each.split(), "--filter", "minimal", "--list").stdout for each in spaces)
        self.assertEqual(kept, derived, "regenerate the file as docs/suites.md says")
        checked = json.loads(self.dogcat("check", "conformance", "--json", "-").stdout)
        self.assertEqual([test["name"] for test in checked["tests"]], [f"conformance/{name}" for name in kept.split()])
