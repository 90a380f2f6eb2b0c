"""`report`, `merge` and `diff`, as a CI job uses them."""

import csv
import io
import json
from xml.etree import ElementTree

from result_files import ResultFileTest, entry, hostile_results, outcome, results

FORMATS = ("--html", "--junit", "--markdown", "--csv")


class Verdicts(ResultFileTest):
    def test_report_and_merge_exit_with_the_verdict(self):
        for content, options, status, word in [
                (results(entry("a")), [], 0, "PASS"),
                (results(entry("a"), entry("b", "fail")), [], 1, "FAIL"),
                (results(entry("a"), entry("b", "error")), [], 3, "COULD NOT RUN"),
                (results(entry("a", "inconclusive")), [], 0, "INCONCLUSIVE"),
                (results(entry("a", "inconclusive")), ["--strict"], 4, "INCONCLUSIVE"),
                (results(entry("a"), complete=False), [], 3, "INCOMPLETE"),
                (results(entry("a"), runs=[{"id": "x", "shard": "1/2"}]), [], 3, "shard 2/2 is missing")]:
            self.save("r.json", content)
            self.assertIn(word, self.dogcat("merge", "r.json", "--json", "m.json", *options, status=status).stderr)
            for name in ("r.json", "m.json"):
                self.assertIn(word, self.dogcat("report", name, *options, status=status).stdout)

    def test_an_incomplete_run_is_no_pass_in_any_format(self):
        self.save("r.json", results(entry("a"), complete=False))
        html, junit, markdown, table = (self.dogcat("report", "r.json", kind, "-", status=3).stdout for kind in FORMATS)
        self.assertIn("<title>dogcat INCOMPLETE", html)
        self.assertEqual(ElementTree.fromstring(junit).get("errors"), "1")
        self.assertIn("INCOMPLETE", markdown.splitlines()[0])
        self.assertEqual({row["run_complete"] for row in csv.DictReader(io.StringIO(table))}, {"false"})

    def test_diff_exits_1_on_a_new_failure_only(self):
        good, bad = self.save("good.json", results(entry("a"))), self.save("bad.json", results(entry("a", "fail")))
        self.assertIn("FAIL: 1 new failure", self.dogcat("diff", good, bad, status=1).stdout)
        self.assertIn("No new failure", self.dogcat("diff", bad, good).stdout)
        self.dogcat("diff", good, self.save("cut.json", results(entry("a"), complete=False)), status=3)
        self.dogcat("diff", good, status=2)

    def test_two_real_runs_are_not_called_different_and_add_up(self):
        for name in ("a.json", "b.json"):
            self.dogcat("run", "classic", "--device", "cpu", "--shard", "1/8", "--iterations", "20k", "--json", name)
        self.assertIn("No difference beyond noise", self.dogcat("diff", "a.json", "b.json").stdout)
        self.dogcat("merge", "a.json", "b.json", "--json", "sum.json", status=3)
        first, second, both = ([test["iterations"] for test in self.read_json(name)["tests"]]
                               for name in ("a.json", "b.json", "sum.json"))
        self.assertEqual(both, [one + other for one, other in zip(first, second)])
        self.assertIn("counted twice", self.dogcat("merge", "sum.json", "a.json", "--json", "-", status=2).stderr)


class Formats(ResultFileTest):
    def test_junit_counts_cases_and_blames_by_uuid(self):
        statuses = ("pass", "fail", "error", "skipped", "inconclusive")
        self.save("a.json", results(entry("fail")))
        self.save("b.json", results(*(entry(status, status) for status in statuses), card="GPU-b"))
        for options, failures, skipped in [([], "1", "2"), (["--strict"], "2", "1")]:
            text = self.dogcat("report", "a.json", "b.json", "--junit", "-", *options, status=1).stdout
            root = ElementTree.fromstring(text)
            self.assertEqual([root.get(key) for key in ("tests", "failures", "errors", "skipped")],
                             ["6", failures, "1", skipped])
            self.assertEqual(len({(case.get("classname"), case.get("name")) for case in root.iter("testcase")}), 6)
            self.assertIn("GPU-b", root.find("testsuite/testcase/failure/../..").get("name"))

    def test_csv_has_every_outcome_with_its_exact_count(self):
        big = 2**63 + 1
        self.save("r.json", results(entry("a", outcomes=[outcome(1, big)], unseen=[outcome(0, 0, "weak")]),
                                    entry("b", "skipped")))
        rows = csv.DictReader(io.StringIO(self.dogcat("report", "r.json", "--csv", "-").stdout))
        self.assertEqual([(row["test"], row["state"], row["count"], row["matches_condition"]) for row in rows],
                         [("a", "P1:r2=1 P1:r10=1", str(big), "false"), ("a", "P1:r2=1 P1:r10=0", "0", "true"),
                          ("b", "", "", "")])

    def test_names_that_differ_get_charts_that_differ(self):
        self.save("r.json", results(entry("a/b"), entry("a b"), entry("A_B")))
        self.dogcat("report", "r.json", "--svg", "new/charts")
        self.assertEqual(len({path.name.lower() for path in (self.folder / "new/charts").iterdir()}), 3)

    def test_a_forbidden_outcome_survives_the_cut_of_a_long_histogram(self):
        outcomes = [outcome(value, 1000) for value in range(1, 200)] + [outcome(0, 1, "forbidden")]
        self.save("r.json", results(entry("a", "fail", outcomes=outcomes)))
        self.dogcat("report", "r.json", "--svg", ".", status=1)
        text = "\n".join(ElementTree.parse(self.folder / "a.svg").getroot().itertext())
        self.assertIn("✕ forbidden", text)
        self.assertIn("180 more outcomes\n180,000", text)

    def test_markdown_fits_a_job_summary(self):
        self.save("r.json", results(*(entry(f"{'long name ' * 20}{index}") for index in range(5000))))
        text = self.dogcat("report", "r.json", "--markdown", "-").stdout
        self.assertLess(len(text.encode()), 2**20)
        self.assertIn("more rows left out", text)

    def test_hostile_text_stays_text(self):
        self.save("r.json", hostile_results())
        texts = [self.dogcat("report", "r.json", kind, "-", status=1).stdout for kind in FORMATS]
        html, junit, markdown, table = texts
        self.assertEqual(html.count("<script>"), 1)
        self.assertIsNone(ElementTree.fromstring(junit).find(".//script"))
        self.assertNotIn("<script", markdown)
        self.assertEqual({line.count("|") for line in markdown.split("\n\n")[3].splitlines()}, {5})
        rows = list(csv.reader(io.StringIO(table)))
        self.assertEqual([len(row) for row in rows], [17] * 4)
        self.assertFalse([cell for row in rows for cell in row if cell.startswith("=")])
        texts.append(self.dogcat("report", "r.json", "--svg", "in/here", status=1).stdout)
        texts.append(self.dogcat("diff", "r.json", "r.json").stdout)
        self.assertNotIn("\x1b", "".join(texts))
        charts = list(self.folder.rglob("*.svg"))
        self.assertEqual([path.parent for path in charts], [self.folder / "in/here"] * 4)
        for path in charts:
            self.assertIsNone(ElementTree.parse(path).find(".//{*}script"))


class Files(ResultFileTest):
    def test_a_resaved_file_reads_the_same(self):
        content = results(entry("café"), entry("b", "fail"))
        text = json.dumps(content, indent=1, ensure_ascii=False)
        expected = self.dogcat("report", self.write("r.json", text), "--html", "-", status=1).stdout
        for why, saved in {"a byte-order mark": text.encode("utf-8-sig"),
                           "PowerShell's redirection": text.replace("\n", "\r\n").encode("utf-16"),
                           "UTF-16 without a mark": text.encode("utf-16-be"),
                           "sorted keys, one line": json.dumps(content, sort_keys=True),
                           "counts as floats": text.replace("9999000000", "9.999e9").replace("1000000,", "1e+06,"),
                           "an unknown field": json.dumps({"note": [{}], **content})}.items():
            shown = self.dogcat("report", self.write("r.json", saved), "--html", "-", status=1).stdout
            self.assertEqual(shown, expected, why)

    def test_one_bad_file_does_not_hide_another_and_nothing_is_written(self):
        self.write("cut.json", json.dumps(results(entry("a")))[:-20])
        self.save("later.json", results(schema="dogcat.results/2"))
        done = self.dogcat("merge", "cut.json", "later.json", "absent.json", "--json", "out.json", status=2)
        for message in ("cut.json:1:", "later.json: its schema is dogcat.results/2", "absent.json"):
            self.assertIn(message, done.stderr)
        self.assertFalse((self.folder / "out.json").exists())

    def test_files_past_a_limit_are_refused(self):
        with open(self.folder / "sparse.json", "wb") as file:
            file.truncate(2**30)
        self.write("deep.json", "[" * 1_000_000)
        self.write("wide.json", "[" + "0," * 5_000_000)
        for name, message in [("sparse.json", "256 MiB"), ("deep.json", "nested"), ("wide.json", "4000000 values")]:
            self.assertIn(message, self.dogcat("report", name, status=2).stderr)

    def test_an_output_never_replaces_its_input_or_another_output(self):
        self.save("r.json", results(entry("a")))
        for options in (["--html", "./r.json"], ["--html", "x", "--csv", "x"], ["--html", "-", "--csv", "-"]):
            self.assertIn("would overwrite", self.dogcat("report", "r.json", *options, status=2).stderr)
        self.dogcat("report", "r.json", "--html", "absent/r.html", status=2)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["r.json"])
