"""What the program really writes, against the schemas in results/."""

import json
import re
import shutil
import subprocess
import unittest

import jsonschema

from support import REPOSITORY, CliTest


def closed(schema):
    """Without room for unknown fields, so that one which the program writes and the schema omits is found."""
    if isinstance(schema, dict):
        schema = {key: closed(value) for key, value in schema.items()}
        if "type" in schema and "properties" in schema:
            schema["additionalProperties"] = False
    return schema


def validator(name):
    schema = json.loads((REPOSITORY / "results" / f"{name}.schema.json").read_text(encoding="utf-8"))
    # Ubuntu 22.04's jsonschema stops at draft 7, and passes over the keywords that came later.
    draft = jsonschema.validators.validator_for(schema, default=jsonschema.Draft7Validator)
    draft.check_schema(schema)
    return draft(closed(schema))


class Schema(CliTest):
    def test_runs_measurements_and_their_merge(self):
        self.write("fails.litmus", "PTX fails\n{ x = 0; }\nP0@cta 0;\nst.weak x, 1;\n~exists (x == 1)\n")
        self.dogcat("run", "core", "--device", "cpu", "--iterations", "1k", "--shard", "1/4", "--json", "a.json")
        self.dogcat("run", "fails.litmus", "--device", "cpu", "--iterations", "1k", "--json", "b.json", status=1)
        self.dogcat("measure", "banks", "--predict", "--json", "c.json")
        self.dogcat("merge", "a.json", "b.json", "c.json", "--json", "all.json", status=1)
        for name in ("a.json", "b.json", "c.json", "all.json"):
            validator("results").validate(self.read_json(name))
        spoilt = self.read_json("b.json")
        spoilt["tests"][0]["outcomes"][0]["state"]["x"] = 1
        self.assertFalse(validator("results").is_valid(spoilt))

    def test_the_reference_results(self):
        paths = sorted((REPOSITORY / "results/reference").rglob("*.json"))
        if not paths:
            self.skipTest("there are no reference results")
        for path in paths:
            validator("results").validate(self.read_json(path))
            self.assertIn(self.dogcat("report", path, status=None).returncode, (0, 1), path)

    def test_the_checker(self):
        for options in (["core", "idioms"], ["classic/SB*", "--explain"]):
            validator("check").validate(json.loads(self.dogcat("check", *options, "--json", "-").stdout))


class Jobs(CliTest):
    @unittest.skipUnless(shutil.which("actionlint"), "needs actionlint")
    def test_the_github_jobs_pass_actionlint(self):
        page = (REPOSITORY / "docs/ci.md").read_text(encoding="utf-8")
        texts = re.findall(r"```yaml\n(name: .*?)```", page, re.DOTALL)
        self.assertEqual(len(texts), 2)
        jobs = [self.write(f"job{index}.yml", text) for index, text in enumerate(texts)]
        done = subprocess.run(["actionlint", *jobs], capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stdout), (0, ""))
