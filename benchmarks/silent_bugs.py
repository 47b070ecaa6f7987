"""Score `compare` on silent bugs inside a training: python benchmarks/silent_bugs.py [CASE ...].

Each case's repro, without its checks, becomes a function that trainings/train.py calls. A bug is
named if a difference stands on its line. The bad build is also compared with itself.
"""

import ast
import contextlib
import io
import json
import sys
import tempfile
import textwrap
import tomllib
from pathlib import Path

from torchcases.cli import main as torchcases
from torchcases.util.files import bundled

FOLDER = Path(__file__).with_name("trainings")
PLACE = '    """A case\'s repro goes here."""\n'


def training_with(case: str, at_fault: str) -> tuple[str, int]:
    """Its text, and the line that is at fault."""
    repro = ast.parse((bundled("cases") / case / "repro.py").read_text())
    kept = [ast.unparse(each) for each in repro.body if not isinstance(each, ast.Assert)]
    body = "\n".join("device = 'cpu'" if each.startswith("device =") else each for each in kept)
    before, after = (FOLDER / "train.py").read_text().split(PLACE)
    line = (before + body[: body.index(at_fault)]).count("\n") + 1
    return f"{before}{textwrap.indent(body, '    ')}\n{after}", line


def differences(text: str, good: str, bad: str) -> list[dict]:
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        Path("train.py").write_text(text)
        flags = ["--good", good, "--bad", bad, "--runs", "1", "--json", "found.json"]
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            torchcases(["compare", *flags, "train.py"])
        return json.loads(Path("found.json").read_text())["differences"]


def main() -> None:
    bugs = tomllib.loads((FOLDER / "bugs.toml").read_text())["bugs"]
    bugs = [each for each in bugs if each[0] in sys.argv[1:] or not sys.argv[1:]]
    named = false_alarms = 0
    for case, good, bad, at_fault in bugs:
        text, line = training_with(case, at_fault)
        found = differences(text, good, bad)
        own = [each for each in found if each["line"] == line]
        others = [f"{each['id']}:{each['line']}" for each in found if each not in own]
        against_itself = [each["id"] for each in differences(text, bad, bad)]
        named += bool(own)
        false_alarms += bool(against_itself)
        facts = {
            "named": bool(own),
            "with a script": any(each["script"] for each in own),
            "with its case": any(case in each["cases"] for each in own),
            "elsewhere": others,
            "against itself": against_itself,
        }
        print(case, facts, flush=True)
    print(f"{named} of {len(bugs)} named at their line; {false_alarms} differ from themselves.")


if __name__ == "__main__":
    main()
