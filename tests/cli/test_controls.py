"""--exclude, --known-failures and --fail-on-skip; and what makes two results those of one test."""

import csv
import io
from xml.etree import ElementTree

import samples
from result_files import ResultFileTest, entry, results
from test_schema import validator

QUICK = (*samples.ON_CPU, "--iterations", "100")


class Exclude(ResultFileTest):
    def test_it_takes_what_selects(self):
        for path, name in [("tests/a.litmus", "one"), ("tests/slow/b.litmus", "two")]:
            self.write(path, samples.passing(name))
        relaxed, add = "classic/MP-relaxed-gpu-two_blocks", "classic/SB-relaxed-gpu-two_blocks"
        for pattern, gone, why in [("one", {"one"}, "a name"),
                                   ("t*", {"two"}, "a glob is over names, not paths"),
                                   ("*relaxed*", {relaxed, add}, "a glob"),
                                   ("MP-relaxed-gpu-two_blocks", {relaxed}, "without its suite"),
                                   ("MP", {relaxed}, "a family"),
                                   ("classic", {relaxed, add}, "a suite"),
                                   ("b.litmus", {"two"}, "a file"),
                                   ("./tests/slow/", {"two"}, "a folder"),
                                   (self.folder / "tests/a.litmus", {"one"}, "a whole path"),
                                   ("tests/slo", set(), "no part of a name")]:
            done = self.dogcat("list", "tests", relaxed, add, "--names", "--exclude", pattern)
            self.assertEqual({"one", "two", relaxed, add} - set(done.stdout.split()), gone, why)
            self.assertEqual("matches no selected test" in done.stderr, not gone, why)

    def test_an_excluded_file_is_not_read_and_some_test_must_be_left(self):
        self.write("tests/good.litmus", samples.passing())
        self.write("tests/broken.litmus", "PTX broken {")
        self.write("tests/bad.litmus", samples.failing())
        options = ["tests", "--exclude", "broken.litmus", "--exclude", "fails"]
        self.assertIn("PASS: 1 passed", self.dogcat("run", *options, *QUICK).stdout)
        self.assertEqual(len(self.dogcat("check", *options, "--brief").stdout.splitlines()), 1)
        self.assertIn("leaves no test", self.dogcat("run", "tests", "--exclude", "tests", *QUICK, status=2).stderr)


class KnownFailures(ResultFileTest):
    def test_they_show_as_such_in_every_format(self):
        self.write("tests/1.litmus", samples.failing("old-bug"))
        self.write("tests/2.litmus", samples.passing("mended"))
        self.write("known.txt", "# a comment\nold-* # ticket <7>\nmended\ngone\n")
        done = self.dogcat("run", "tests", *QUICK, "--known-failures", "known.txt", "--json", "r.json", "--strict",
                           "--fail-fast")
        self.assertRegex(done.stdout, r"(?m)^known .*old-bug")
        self.assertIn("unexpected-pass: mended", done.stdout)
        self.assertIn("PASS: 1 known failure, 1 passed though known to fail", done.stdout)
        self.assertIn("known.txt:4: 'gone' matches no selected test", done.stderr)
        validator("results").validate(self.read_json("r.json"))
        self.dogcat("merge", "r.json", "--json", "m.json")
        self.assertEqual([(test["status"], test["known_failure"]) for test in self.read_json("m.json")["tests"]],
                         [("fail", {"note": "ticket <7>"}), ("pass", {"note": ""})])
        html, junit, markdown, table = (self.dogcat("report", "m.json", kind, "-").stdout
                                        for kind in ("--html", "--junit", "--markdown", "--csv"))
        root = ElementTree.fromstring(junit)
        self.assertEqual(root.get("failures"), "0")
        self.assertIn("known to fail: ticket <7>", root.find(".//skipped").get("message"))
        self.assertIn("passed, though known to fail", junit)
        self.assertEqual({row["status"] for row in csv.DictReader(io.StringIO(table))},
                         {"known-failure", "unexpected-pass"})
        for text, words in [(html, "✕ known-failure"), (html, "! unexpected-pass"), (html, "ticket &lt;7&gt;"),
                            (markdown, "| known-failure | old-bug"), (markdown, "| unexpected-pass | mended")]:
            self.assertIn(words, text)

    def test_the_gate_without_a_gpu_takes_the_same_list(self):
        self.write("tests/1.litmus", samples.failing("old-bug"))
        self.write("tests/2.litmus", samples.passing("mended"))
        command = ["check", "tests", "--strict", "--known-failures", self.write("known.txt", "old-bug # 7\nmended\n")]
        done = self.dogcat(*command, "--junit", "-")
        self.assertEqual([ElementTree.fromstring(done.stdout).get(key) for key in ("failures", "skipped")], ["0", "1"])
        self.assertIn("known-failure: old-bug: known to fail: 7", done.stderr)
        self.assertIn("unexpected-pass: mended", done.stderr)
        self.write("tests/3.litmus", samples.failing("new-bug"))
        self.dogcat(*command, status=1)

    def test_the_list_excuses_nothing_else(self):
        known = {"known_failure": {"note": ""}}
        self.write("known.txt", "a\n")
        for files, options, status, why in [
                ([[entry("a", "fail")]], ["--known-failures", "known.txt"], 0, "listed after the run"),
                ([[entry("a", "fail"), entry("b", "fail")]], ["--known-failures", "known.txt"], 1, "another test"),
                ([[entry("b", "fail", **known)]], ["--known-failures", "known.txt"], 1, "a new list replaces the old"),
                ([[entry("a", "error", **known)]], [], 3, "an error is no failure"),
                ([[entry("a", "inconclusive", **known)]], ["--strict"], 4, "nor is an inconclusive test"),
                ([[entry("a", "fail", **known)], [entry("a", "fail")]], [], 1, "one run did not expect it"),
                ([[entry("a", "fail", **known)], [entry("a", "error")]], [], 3, "it hides no error"),
                ([[entry("a")], [entry("a", "fail", **known)]], [], 0, "it fails now and then")]:
            names = [self.save(f"{index}.json", results(*tests)) for index, tests in enumerate(files)]
            for order in (names, names[::-1]):
                self.assertEqual(self.dogcat("report", *order, *options, status=None).returncode, status, why)

    def test_diff_lists_them_apart(self):
        old = self.save("old.json", results(entry("a"), entry("b")))
        new = self.save("new.json", results(entry("a", "fail"), entry("b")))
        text = self.dogcat("diff", old, new, "--strict", "--known-failures", self.write("known.txt", "a\nb\n")).stdout
        self.assertRegex(text, r"Known failures \(1\)\n  a ")
        self.assertRegex(text, r"Known to fail, but passed \(1\)\n  b ")

    def test_the_list_reads_as_people_save_it(self):
        self.save("r.json", results(entry("café", "fail"), entry("b", "fail"), entry("c", "fail")))
        for saved, why in [("café\r\nb".encode("utf-16"), "PowerShell"),
                           ("café\rb\r".encode("cp1252"), "an old editor"),
                           ("\n  café\t# why\n\n\u00a0b  flaky\n".encode("utf-8-sig"), "blanks and notes"),
                           ("\"café\",\n'b' # why\n", "quotes"),
                           ("* café\n- b\n", "a bullet is no glob")]:
            done = self.dogcat("report", "r.json", "--known-failures", self.write("known.txt", saved), status=1)
            self.assertIn("1 failed, 2 known failures", done.stdout, why)
        done = self.dogcat("report", "r.json", "--known-failures", self.write("known.txt", "b\n\"c\n"), status=2)
        self.assertIn("known.txt:2:1: error", done.stderr)

    def test_a_skip_can_be_made_to_fail(self):
        self.write("tests/1.litmus", samples.passing())
        self.write("tests/2.litmus", samples.skipped())
        self.dogcat("run", "tests", *QUICK, "--json", "lax.json")
        self.dogcat("report", "lax.json", "--fail-on-skip", "--html", "r.html", status=1)
        self.dogcat("run", "tests", *QUICK, "--fail-on-skip", "--json", "r.json", status=1)
        validator("results").validate(self.read_json("r.json"))
        self.assertEqual(self.read_json("r.json")["tests"][1]["failure"], "skipped")
        self.assertIn('<failure type="skipped"', self.dogcat("report", "r.json", "--junit", "-", status=1).stdout)
        excused = ["--fail-on-skip", "--known-failures", self.write("known.txt", "is-skipped")]
        self.dogcat("run", "tests", *QUICK, *excused)
        self.dogcat("run", "tests/2.litmus", *QUICK, *excused, status=3)


class Identity(ResultFileTest):
    BODY = 'PTX body\n{ u32 x = 0; u32 P0:r0; }\nprelude {\n#include "outer.cuh"\n}\nP0@cta 0 { r0 = VALUE; }\n' \
           'exists (P0:r0 == 1)\n'

    def build_hash(self, *options, status=0):
        self.dogcat("run", "tests", *QUICK, "--json", "r.json", *options, status=status)
        body, table = self.read_json("r.json")["tests"]
        self.assertNotIn("build_hash", table)
        return body["build_hash"]

    def test_macros_and_headers_are_part_of_it(self):
        self.write("tests/1.litmus", self.BODY)
        self.write("tests/2.litmus", samples.passing())
        for folder in ("here", "there"):
            self.write(f"{folder}/outer.cuh", "#pragma once\n#include <deep/inner.cuh>\n")
            self.write(f"{folder}/deep/inner.cuh", '#include "../outer.cuh"\n#define VALUE 1\n')
        self.assertEqual(self.build_hash(), "none")
        self.assertEqual(self.build_hash("-D", "A", "-D", "B=2"), self.build_hash("-D", "B=2", "-D", "A=1"))
        self.assertNotEqual(self.build_hash("-D", "A=1"), self.build_hash("-D", "A=2"))
        first = self.build_hash("-I", "there")
        self.assertEqual(self.build_hash("-I", "here"), first)
        self.write("here/deep/inner.cuh", "#define VALUE 2\n")
        done = self.dogcat("run", "tests", *QUICK, "--json", "r.json", "-I", "here", "--resume", status=2)
        self.assertIn("headers were edited", done.stderr)
        self.assertNotEqual(self.build_hash("-I", "here"), first)

    def test_a_header_that_a_macro_names_is_part_of_it(self):
        self.write("tests/1.litmus", self.BODY.replace('"outer.cuh"', "HEADER"))
        self.write("tests/2.litmus", samples.passing())
        hashes = set()
        for value in (1, 2):
            self.write("tests/named.cuh", f"#define VALUE {value}\n")
            hashes.add(self.build_hash("-D", 'HEADER="named.cuh"', status=None))
        self.assertEqual(len(hashes), 2)

    def test_merge_and_diff_keep_builds_apart(self):
        for old, new, merged, compared, why in [({"build_hash": "1"}, {"build_hash": "1"}, 1, True, "the same code"),
                                                ({"build_hash": "1"}, {"build_hash": "2"}, 2, False, "other code"),
                                                ({"build_hash": "none"}, {"build_hash": "2"}, 2, False, "a new macro"),
                                                ({}, {"build_hash": "none"}, 1, True, "a file from before the field"),
                                                ({}, {"build_hash": "2"}, 2, True, "which cannot tell")]:
            files = self.save("old.json", results(entry("a", **old))), self.save("new.json", results(entry("a", **new)))
            self.dogcat("merge", *files, "--json", "m.json")
            self.assertEqual(len(self.read_json("m.json")["tests"]), merged, why)
            self.assertEqual("1 test compared" in self.dogcat("diff", *files, status=None).stdout, compared, why)

    def test_a_strict_diff_misses_a_test_that_no_longer_runs(self):
        for old, new, status, why in [([entry("b")], [], 4, "gone"),
                                      ([entry("b")], [entry("b", "skipped")], 4, "skipped"),
                                      ([entry("b", "skipped")], [], 0, "it never ran"),
                                      ([], [entry("b")], 0, "added")]:
            files = self.save("old.json", results(entry("a"), *old)), self.save("new.json", results(entry("a"), *new))
            self.dogcat("diff", *files)
            self.assertEqual(self.dogcat("diff", *files, "--strict", status=None).returncode, status, why)

    def test_a_replay_is_known_by_its_field(self):
        self.write("1.litmus", samples.passing("held"))
        self.write("2.litmus", samples.passing("new").replace("x, 1", "x, 2"))
        self.dogcat("run", "1.litmus", *QUICK, "--json", "first.json")
        self.dogcat("run", "1.litmus", "2.litmus", *QUICK, "--replay", "first.json", "--json", "r.json")
        self.dogcat("merge", "r.json", "--json", "m.json")
        self.assertEqual([test["replayed"] for test in self.read_json("m.json")["tests"]], [True, False])
