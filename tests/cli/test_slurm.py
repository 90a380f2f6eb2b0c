"""scripts/slurm against a real one-node Slurm, with the CPU back end."""

import contextlib
import os
import subprocess
from typing import Mapping

from slurm_cluster import slurm_cluster, wait_until
from support import DOGCAT, REPOSITORY, Argument, CliTest

TEST = """PTX {name}
{{ x=0; }}
 P0@cta 0,gpu 0      | P1@cta 1,gpu 0       ;
 st.relaxed.gpu x, {value} | ld.relaxed.gpu r0, x ;
{quantifier} (x == {value})
"""
QUICK = ("--device", "cpu", "--iterations", "1k")


class ScriptTest(CliTest):
    environment: Mapping[str, str] = {"PATH": os.defpath, "SLURM_CONF": os.devnull}

    def slurm(self, *arguments: Argument, status: int) -> "subprocess.CompletedProcess[str]":
        command = [REPOSITORY / "scripts/slurm", "--dogcat", DOGCAT, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True,
                              timeout=600, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done


class Usage(ScriptTest):
    def test_bad_usage_is_refused_before_anything_is_submitted(self) -> None:
        self.write("used/old.json", "{}")
        for arguments, message in [
            (["--shards", 2], "--out is required"),
            (["--out", "new"], "either --nodes or --shards"),
            (["--out", "new", "--shards", 2, "--nodes", "a"], "either --nodes or --shards"),
            (["--out", "new", "--shards", 0], "a number from 1"),
            (["--out", "new", "--shards"], "needs a value"),
            (["--out", "new", "--shards=2", "--patience", "soon"], "such as 30minutes"),
            (["--out", "new", "--shards", 2, "core"], "go after '--'"),
            (["--out", "new", "--shards", 2, "--", "--json=x"], "the same --json"),
            (["--out", "used", "--shards", 2], "not an empty folder"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.slurm(*arguments, status=2).stderr)
                self.assertFalse((self.folder / "new").exists())


class Cpus(ScriptTest):
    """Against an sbatch that notes its arguments, and has nodes with MOST_CPUS for each task or GPU."""

    SBATCH = """#!/bin/sh
    for word; do case $word in --cpus-per-*) [ "${word#*=}" -le "$MOST_CPUS" ] || exit 1;; esac; done
    [ "$1" = --test-only ] || { echo "$*" >> submitted; echo 1; }
    """

    def test_a_job_asks_for_cores_to_compile_on(self) -> None:
        self.write("bin/sbatch", self.SBATCH).chmod(0o755)
        for index, (options, env, wanted, why) in enumerate([
            (["--gres=gpu:8"], {}, ["--cpus-per-gpu=4"], "each GPU has a worker that compiles"),
            (["--gpus-per-node=2"], {}, ["--cpus-per-gpu=4"], "another way to ask for GPUs"),
            ([], {"SBATCH_GRES": "gpu:1"}, ["--cpus-per-gpu=4"], "and a third"),
            (["--partition=gpu"], {}, ["--cpus-per-task=4"], "this cluster does not count GPUs"),
            (["--gres=gpu:8"], {"MOST_CPUS": "3"}, ["--cpus-per-gpu=2"], "the node has few cores"),
            (["--gres=gpu:8"], {"MOST_CPUS": "1"}, [], "a slow job is better than none"),
            (["--gres=gpu:1", "--cpus-per-task=8"], {}, ["--cpus-per-task=8"], "Slurm refuses both options at once"),
            (["--exclusive"], {}, [], "the job has every core"),
        ]):
            with self.subTest(why):
                self.environment = {"PATH": f"{self.folder}/bin:{os.defpath}", "MOST_CPUS": "64", **env}
                log = self.write("submitted", "")
                self.slurm("--out", index, "--shards", 1, *(f"--sbatch={option}" for option in options), status=0)
                asked = [[word for word in job.split() if "--cpus" in word] for job in log.read_text().splitlines()]
                self.assertEqual(asked, [wanted, [], []])


class RealCluster(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.environment = stack.enter_context(slurm_cluster())
        for value in range(1, 7):
            self.write(f"my tests/{value}.litmus", TEST.format(name=f"t{value}", value=value, quantifier="exists"))

    def test_shards_run_each_test_once_and_are_merged(self) -> None:
        done = self.slurm("--out", "100% out", "--shards", 3, "--wait", "--", "my tests", *QUICK, status=0)
        self.assertIn("3 of 3 jobs gave a whole result", done.stdout)
        merged = self.read_json("100% out/merged.json")
        self.assertEqual(sorted(test["name"] for test in merged["tests"]), [f"t{value}" for value in range(1, 7)])
        self.assertTrue(merged["complete"])
        self.assertIn("t6", (self.folder / "100% out/report.html").read_text(encoding="utf-8"))

    def test_nodes_without_a_result_are_named_and_the_rest_merged(self) -> None:
        done = self.slurm("--out", "out", "--nodes", "alive,dead,unheard-of", "--patience", "8seconds", "--wait", "--",
                          "my tests", *QUICK, status=3)
        self.assertIn("no result from node-dead: the job never started", done.stdout)
        self.assertIn("no result from node-unheard-of: Slurm refused the job", done.stdout)
        self.assertIn("1 of 3 jobs gave a whole result", done.stdout)
        self.assertEqual(len(self.read_json("out/merged.json")["tests"]), 6)

    def test_a_failure_is_blamed_on_its_node_without_waiting(self) -> None:
        self.write("false.litmus", TEST.format(name="false-claim", value=1, quantifier="~exists"))
        self.slurm("--out", "out", "--nodes", "alive", "--", "false.litmus", *QUICK, status=0)
        status = self.folder / "out/status"
        wait_until(lambda: status.exists() and status.stat().st_size > 0, "the merge")
        self.assertEqual(status.read_text(), "1\n")
        self.assertIn("a test failed in node-alive", (self.folder / "out/summary.txt").read_text())

    def test_a_job_that_cannot_run_its_tests_is_no_pass(self) -> None:
        done = self.slurm("--out", "out", "--nodes", "alive", "--wait", "--", "no-such-test", *QUICK, status=3)
        self.assertIn("no result from node-alive: dogcat exited 2 on alive", done.stdout)
