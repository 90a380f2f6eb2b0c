"""No command destroys a file for a forgotten name, and none leaves an earlier pass standing."""

import json
import re
import subprocess
import time

import samples
from result_files import ResultFileTest, entry, results
from samples import NO_GPU, ON_CPU
from support import DOGCAT

RUN = "run a.litmus --device cpu --iterations 10"
OUTPUTS = ["--json", "r.json", "--junit", "r.xml", "--html", "r.html", "--markdown", "r.md", "--csv", "r.csv"]


class Outputs(ResultFileTest):
    def setUp(self):
        super().setUp()
        for name in ("a.litmus", "b.litmus", "C.LITMUS", "plain"):
            self.write(name, samples.passing(name))
        for number in range(1, 5):
            self.save(f"n-{number}.json", results(entry("a"), card=f"GPU-{number}"))

    def snapshot(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_a_forgotten_name_costs_no_file(self):
        self.write("cut.json", '{"tool": ')
        self.write("wide.json", json.dumps(results(entry("a"))).encode("utf-16"))
        self.write("list.txt", "a\n")
        self.write("kernel.cu", "__global__ void kernel() {}\n")
        (self.folder / "link").symlink_to("n-1.json")
        self.dogcat("merge", "n-1.json", "n-2.json", "--json", "day-1.json")
        self.dogcat("merge", "n-3.json", "n-4.json", "--json", "day-2.json")
        before = self.snapshot()
        for words, why in [("check --json a.litmus b.litmus", "a test"),
                           ("check --dot C.LITMUS b.litmus", "in capitals"),
                           ("check --json plain b.litmus", "a test under any name"),
                           ("check a.litmus --json kernel.cu", "a source file"),
                           ("export --out a.litmus b.litmus", "a test"),
                           ("measure banks --predict --json a.litmus", "a test"),
                           (RUN + " --csv b.litmus", "a test"),
                           (RUN + " --known-failures list.txt --json list.txt", "an option's input"),
                           ("export classic/MP-relaxed-gpu-two_blocks --out n-1.json", "results"),
                           ("report --html n-1.json n-2.json", "results"),
                           ("report --junit link n-2.json", "through a link"),
                           ("report --csv wide.json n-2.json", "saved as UTF-16"),
                           ("report --markdown cut.json n-2.json", "damaged, but one of the list"),
                           ("profile --json n-1.json n-2.json", "results"),
                           ("merge --json n-1.json n-2.json n-3.json", "a run's results"),
                           ("merge n-1.json --json n-2.json n-3.json", "in the middle"),
                           ("merge --json day-1.json day-2.json", "the first of several merges")]:
            with self.subTest(words):
                self.assertIn("would overwrite", self.dogcat(*words.split(), status=2).stderr, why)
                self.assertEqual(self.snapshot(), before, why)

    def test_every_option_that_writes_a_file_is_guarded(self):
        listing = self.dogcat("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        options = [(command, option) for command in re.findall(r"^  (\w+)", listing, re.MULTILINE)
                   for option in re.findall(r"^  (--[-\w]+) FILE\S*\s+(?:[Ww]rite|Where to write)",
                                            self.dogcat(command, "--help").stdout, re.MULTILINE)]
        self.assertGreaterEqual(len(options), 15)
        for command, option in options:
            rest = [] if command in ("measure", "selftest") else ["b.litmus"]
            self.assertIn("would overwrite", self.dogcat(command, option, "a.litmus", *rest, status=2).stderr)

    def test_a_command_may_be_repeated_over_its_own_output(self):
        self.write("all.json", "reserved by a script")
        for words in [RUN + " " + " ".join(OUTPUTS), RUN + " --replay r.json --json r.json",
                      "check --json c.json --dot c.dot a.litmus", "export --out a.cu a.litmus",
                      "report --html page.html n-1.json", "merge --json all.json n-1.json n-2.json",
                      "merge --json all.json n-3.json n-4.json", "merge --json year.json all.json",
                      "merge n-1.json n-2.json --json r.json", "measure banks --predict --json r.json"]:
            for _ in range(2):
                self.dogcat(*words.split())
        self.dogcat("merge", "--json", "all.json", "all.json", "n-1.json")
        self.assertEqual(len(self.read_json("all.json")["runs"]), 3)

    def assert_no_pass_stands(self):
        self.assertIn("INCOMPLETE", self.dogcat("report", "r.json", "n-1.json", status=3).stdout)
        for name, words in [("r.xml", 'errors="1"'), ("r.html", "<title>dogcat INCOMPLETE"), ("r.md", "INCOMPLETE")]:
            self.assertIn(words, (self.folder / name).read_text())
        self.assertNotIn("pass", (self.folder / "r.csv").read_text())

    def test_a_run_that_cannot_start_withdraws_the_earlier_pass(self):
        for device in ("0", "all"):
            self.dogcat(*RUN.split(), *OUTPUTS)
            self.dogcat("run", "a.litmus", "--device", device, *OUTPUTS, status=3, env=NO_GPU)
            self.assert_no_pass_stands()
        self.assertIn("no run to resume", self.dogcat(*RUN.split(), *OUTPUTS, "--resume").stderr)

    def test_a_run_that_is_killed_at_once_withdraws_it_too(self):
        self.dogcat(*RUN.split(), *OUTPUTS)
        with subprocess.Popen([DOGCAT, "run", "a.litmus", *ON_CPU, "--time", "1h", *OUTPUTS], cwd=self.folder,
                              stdout=subprocess.PIPE) as run:
            run.stdout.readline()
            run.kill()
        self.assert_no_pass_stands()

    def test_other_commands_withdraw_theirs(self):
        self.dogcat("measure", "banks", "--predict", "--json", "m.json")
        self.dogcat("measure", "--device", "0", "--json", "m.json", status=3, env=NO_GPU)
        self.assertFalse(self.read_json("m.json")["complete"])
        self.dogcat("check", "a.litmus", "--dot", "c.dot")
        self.dogcat("check", "a.litmus", "--json", "/dev/full", "--dot", "c.dot", status=3)
        self.assertFalse((self.folder / "c.dot").exists())

    def test_bad_usage_changes_nothing(self):
        self.dogcat(*RUN.split(), *OUTPUTS)
        before = self.snapshot()
        for slip in (["absent.litmus"], ["--device", "gpu"], ["-I", "absent"], ["--known-failures", "absent"]):
            self.dogcat("run", "a.litmus", *slip, *OUTPUTS, status=2)
            self.assertEqual(self.snapshot(), before)

    def test_a_resumed_budget_is_used_up_and_adds_to_the_counts(self):
        command = ["run", "a.litmus", "b.litmus", *ON_CPU, "--budget", "20s", "--json", "r.json"]
        began = time.monotonic()
        with subprocess.Popen([DOGCAT, *command], cwd=self.folder, stdout=subprocess.DEVNULL) as run:
            journal = self.folder / "r.json.journal"
            while run.poll() is None and not (journal.exists() and journal.read_text().count("\n") > 2):
                time.sleep(0.02)
            run.terminate()
        stopped = self.read_json("r.json")
        self.assertTrue(0 < stopped["runs"][0]["seconds"] < time.monotonic() - began)
        stopped["runs"][0]["seconds"] = 18
        self.save("r.json", stopped)
        self.dogcat(*command, "--resume")
        resumed = self.read_json("r.json")
        self.assertTrue(resumed["complete"])
        self.assertGreaterEqual(resumed["runs"][0]["seconds"], 19.39)  # 0.6 s is kept for saving
        for before, after in zip(stopped["tests"], resumed["tests"]):
            self.assertGreater(after["iterations"], before["iterations"])
        self.dogcat(*command, "--resume")
        self.assertEqual(self.read_json("r.json")["tests"], resumed["tests"])
