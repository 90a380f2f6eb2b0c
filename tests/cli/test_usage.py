"""Help, bad usage, and the commands that only look: list, show, devices and completion."""

import os
import re
import shutil
import subprocess

import samples
from support import DOGCAT, REPOSITORY, CliTest


class Help(CliTest):
    def commands(self):
        listing = self.dogcat("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return re.findall(r"^  (\w+)", listing, re.MULTILINE)

    def test_every_command_has_help_with_an_example(self):
        self.assertLessEqual({"run", "check", "list", "show", "devices", "selftest", "report"}, set(self.commands()))
        for command in self.commands():
            self.assertRegex(self.dogcat(command, "--help").stdout, rf"(?s)Examples:\n.*dogcat {command}")

    def test_the_manual_names_every_command_and_every_option_of_run(self):
        manual = (REPOSITORY / "docs/cli.md").read_text()
        options = re.findall(r"^  (-[-\w]+)", self.dogcat("run", "--help").stdout, re.MULTILINE)
        self.assertIn("--resume", options)
        for word in self.commands() + options:
            self.assertIn(f"`{word}", manual)

    def test_version(self):
        self.assertRegex(self.dogcat("--version").stdout, r"^dogcat \d+\.\d+\.\d+")

    def test_bad_usage_is_exit_2_and_says_what_is_wrong(self):
        for words, message in [
            ("", "Usage"),
            ("selftset", "did you mean 'selftest'"),
            ("run --jsno x", "did you mean '--json'"),
            ("run --json", "--json"),
            ("run --json --strict", "--json needs a value"),
            ("run --seed 1 --seed 2", "--seed"),
            ("run --strict=no", "strict"),
            ("run --iterations 0", "at least 1"),
            ("run --iterations many", "--iterations"),
            ("run --time 5", "--time"),
            ("run --budget 0s", "more than zero"),
            ("run --shard 0/2", "from 1 to N"),
            ("run --shard 3/2", "from 1 to N"),
            ("run --device gpu", "'all', 'cpu' or 'auto'"),
            ("run --device 0,", "--device"),
            ("run --device 1,1", "twice"),
            ("run --resume", "needs --json"),
            ("run --replay absent.json", "absent.json"),
            ("run --profile absent.json", "absent.json"),
            ("run -I absent", "no such folder"),
            ("run tearnig", "tearing"),
            ("run nothing-*", "nothing-*"),
            ("run tearing --set widht=64", "width"),
            ("run --json a --html ./a", "one file"),
            ("run --json - --junit -", "one file"),
            ("run --json my.litmus", "overwrite"),
            ("show", "required"),
            ("show MP --ptx --sass", "one of"),
            ("show MP --ptx --arch hopper", "sm_90"),
            ("devices now", "unexpected argument"),
            ("completion csh", "bash, zsh, fish"),
        ]:
            with self.subTest(words):
                done = self.dogcat(*words.split(), status=2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")
        self.assertEqual(os.listdir(self.folder), [])

    def test_an_empty_argument_selects_no_default(self):
        self.assertIn("empty", self.dogcat("run", "", *samples.ON_CPU, status=2).stderr)

    def test_output_that_cannot_be_written_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([DOGCAT, "list", "core"], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual((done.returncode, "standard output" in done.stderr), (3, True))


class Looking(CliTest):
    def test_list_gives_names_that_select_their_tests(self):
        self.assertIn("tearing", self.dogcat("list", "--suites", "--names").stdout.split())
        names = self.dogcat("list", "core", "--names").stdout.split()
        self.assertGreaterEqual(len(names), 60)
        self.assertEqual(self.dogcat("list", *names, "--names").stdout.split(), names)
        self.assertIn(names[0], self.dogcat("list").stdout)

    def test_set_takes_one_value_wherever_it_stands(self):
        before = self.dogcat("list", "--set", "width=64", "tearing").stdout
        self.assertEqual(before, self.dogcat("list", "tearing", "--set=width=64").stdout)
        self.assertNotEqual(before, self.dogcat("list", "tearing").stdout)

    def test_show_prints_a_test_that_reads_back(self):
        text = self.dogcat("show", self.write("a.litmus", samples.passing())).stdout
        self.assertEqual(self.dogcat("show", self.write("b.litmus", text)).stdout, text)
        self.assertIn("st.relaxed.gpu", self.dogcat("show", "a.litmus", "--cuda").stdout)

    def test_show_compiles_without_a_gpu(self):
        self.skip_without("compiler", "disassembler")
        test = self.write("a.litmus", samples.passing())
        self.assertIn(".target sm_80", self.dogcat("show", test, "--ptx", "--arch", "sm_80").stdout)
        self.assertRegex(self.dogcat("show", test, "--sass", "--arch", "90").stdout, r"(?s)intact.*STRONG\.GPU")

    def test_devices_says_what_is_missing(self):
        listing = self.dogcat("devices", env={**samples.NO_GPU, "DOGCAT_NVDISASM": "/absent"}).stdout
        for line in (r"GPU +missing: \w", r"CPU +\w", r"disassembler +missing: .*/absent"):
            self.assertRegex(listing, "(?m)^" + line)


class Completion(CliTest):
    CASES = [("dogcat self", "selftest"), ("dogcat run --fail-f", "--fail-fast"), ("dogcat run --device cp", "cpu"),
             ("dogcat run tear", "tearing"), ("dogcat run min", "mine.litmus"), ("dogcat completion z", "zsh")]

    def shell(self, name, script):
        if not shutil.which(name):
            self.skipTest(f"needs {name}")
        self.write("mine.litmus", "")
        self.write("completion", self.dogcat("completion", name).stdout)
        path = os.path.dirname(DOGCAT) + os.pathsep + os.environ["PATH"]
        done = subprocess.run([name, "-c", script], cwd=self.folder, capture_output=True, text=True, timeout=300,
                              env={**os.environ, "PATH": path, "HOME": str(self.folder)})
        self.assertEqual(done.stderr, "")
        return done.stdout

    def test_bash(self):
        for line, offer in self.CASES:
            script = f'. ./completion; COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; _dogcat; '
            script += 'echo "${COMPREPLY[@]}"'
            self.assertIn(offer, self.shell("bash", script).split(), line)

    def test_fish(self):
        for line, offer in self.CASES:
            self.assertIn(offer, self.shell("fish", f"source completion; complete -C '{line}'").split(), line)

    def test_zsh(self):
        # zsh completes only in its line editor, so this types into one.
        for line, offer in self.CASES:
            script = f"""zmodload zsh/zpty; zpty shell zsh -f
                zpty -w shell 'autoload compinit; compinit -u -D; . ./completion; echo RE""ADY'
                zpty -r shell text '*READY*'; zpty -w shell $'{line}\\t\\x01echo \\x05 EN""D'
                zpty -r shell text '*END*'; print -r -- $text"""
            self.assertIn(offer, self.shell("zsh", script), line)
