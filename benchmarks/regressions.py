"""Score `hunt` on real regressions. regressions/README.md has the method."""

import argparse
import json
import subprocess
import sys
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

FOLDER = Path(__file__).parent / "regressions"
FAILING = ("regression", "changed", "flaky", "known-bug", "as-expected")  # but for a ruling


def findings_of(good, bad, selections, folder):
    """One hunt for all the regressions of a pair of builds. An earlier one's file is used again."""
    path = folder / f"{good}-{bad}.json"
    if not path.exists():
        keyword = " or ".join(f"({each})" for each in selections)
        command = [sys.executable, "-m", "torchcases", "hunt", "--good", good, "--bad", bad]
        done = subprocess.run([*command, "-k", keyword, "--json", path], stdout=subprocess.DEVNULL)
        if done.returncode not in (0, 1):
            sys.exit(f"the hunt from {good} to {bad} could not run")
    return {each["id"]: each for each in json.loads(path.read_text())["findings"]}


def outcome(regression, findings):
    found = findings.get(regression.get("finding"))
    if not found:
        return "missed"
    return "caught" if found["verdict"] in FAILING else "shown without failing"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["unseen", "tuning"])
    parser.add_argument("folder", type=Path, help="for the findings, which are there to be read")
    args = parser.parse_args()
    regressions = tomllib.loads((FOLDER / f"{args.set}.toml").read_text())
    pairs = defaultdict(dict)
    for name, each in regressions.items():
        pairs[each["good"], each["bad"]][name] = each
    outcomes = {}
    for (good, bad), same in pairs.items():
        selections = [each["select"] for each in same.values() if each["select"]]
        findings = findings_of(good, bad, selections, args.folder) if selections else {}
        for name, each in same.items():
            outcomes[name] = outcome(each, findings)
            print(f"{name}: {outcomes[name]}", flush=True)
    counts = Counter(outcomes.values())
    print(f"Of {len(outcomes)}:", ", ".join(f"{n} {word}" for word, n in counts.most_common()))


if __name__ == "__main__":
    main()
