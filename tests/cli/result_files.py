"""Result files made by hand, for what no healthy device produces: failures, fleets and hostile text."""

import json
import uuid
from typing import Any

from support import CliTest

HOSTILE = "=cmd|<script>document.title='owned'</script>\"'&]]>`$\\frac$\x1b[2J\n../../x"


def outcome(value: int, count: int, verdict: str = "sequential", **fields: Any) -> dict[str, Any]:
    return {"state": {"P1:r2": "1", "P1:r10": str(value)}, "count": count, "verdict": verdict, "hybrid": False,
            "matches_condition": value == 0, **fields}


def entry(name: str, status: str = "pass", **fields: Any) -> dict[str, Any]:
    outcomes = [outcome(1, 9_999_000_000), outcome(0, 1_000_000, "forbidden" if status == "fail" else "weak")]
    if status in ("skipped", "error"):
        outcomes = []
    test = {"name": name, "file": "", "hash": f"hash of {name}", "source": f"PTX {name}", "params": {}, "device": 0,
            "condition": "exists (P1:r10 == 0)", "status": status, "seconds": 0.5, "stress": {}, "control": None,
            "observed": ["P1:r2", "P1:r10"], "outcomes": outcomes, **fields}
    if status != "pass":
        test.setdefault("reason", f"why it is {status}")
    if status == "fail":
        test["failure"] = "forbidden"
    test["iterations"] = sum(seen["count"] for seen in test["outcomes"])
    test["rounds"] = test["iterations"] // 100
    test["target"] = {"allowed": status != "fail",
                      "count": sum(seen["count"] for seen in test["outcomes"] if seen["matches_condition"])}
    return test


def results(*tests: dict[str, Any], card: str = "GPU-a", **fields: Any) -> dict[str, Any]:
    device = {"kind": "gpu", "name": "Sample GPU", "uuid": card, "arch": "sm_90", "driver": "580", "compiler": "13.0"}
    return {"schema": "dogcat.results/1", "tool": {"name": "dogcat", "version": "0.1.0"}, "command": ["dogcat", "run"],
            "seed": 1, "complete": True, "runs": [{"id": uuid.uuid4().hex}], "devices": [device], "tests": list(tests),
            **fields}


def hostile_results() -> dict[str, Any]:
    """HOSTILE in every field that holds free text."""
    text = HOSTILE
    torn = outcome(0, 5, "forbidden", state={text: text}, words=text, timed_out=[text], hybrid=True,
                   hybrids=[{"name": text, "bytes": "d0c1", "origins": [text, "<b>"]}])
    control = {"kind": text, "change": text, "source": text, "iterations": 9, "count": 1}
    params = dict.fromkeys(["access", "width", "flag", "fence", "space", "data", text], text)
    tests = [entry(prefix + text, "fail", outcomes=[torn], control=control, params=params, stress={text: 1},
                   audit={"state": text, "findings": [text]},
                   source_lines=[{"file": text, "line": 1, "code": text, "remarks": [{"level": text, "text": text}]}],
                   **dict.fromkeys(["description", "file", "hash", "source", "reason", "explanation"], text))
             for prefix in ("", "tearing/", "flags/")]
    row = {"group": text, "label": text, "unit": text, "median": 1}
    return results(*tests, command=[text], tool=dict.fromkeys(["name", "version", "revision"], text),
                   runs=[{"id": text, "started": text}], measurements=[{"name": text, "device": 0, "rows": [row]}],
                   devices=[dict.fromkeys(["kind", "name", "uuid", "arch", "driver", "compiler", "host"], text)])


class ResultFileTest(CliTest):
    def save(self, name: str, content: dict[str, Any]) -> str:
        self.write(name, json.dumps(content, indent=1))
        return name
