"""Time the same scripts on the same build, four ways. `nox -s bench` runs this."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from torchcases.builds.targets import choose_targets
from torchcases.engine.settings import Settings, default_jobs, environment
from torchcases.model.load import case_folders
from torchcases.model.results import Results
from torchcases.project import Project

# Later pairs of these two fail every test.
RIVALS = ["pytest==8.*", "pytest-forked==1.6.0", "pytest-xdist"]
OURS, SLOWEST = "torchcases", "a process for each script"


def timed(command, **how):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, **how)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command[:6]))} failed:\n{done.stdout[-3000:]}{done.stderr}")
    return time.perf_counter() - start


def choose_scripts(ours, root, scratch):
    """Whether each script passes, for the cases that apply and that one process can survive."""
    timed([*ours, "--json", scratch / "all.json"])
    results = Results.read(scratch / "all.json")
    outcomes = {(r.case, r.script): r.observed and r.observed.outcome for _, r in results}
    unfit = {case for (case, _), outcome in outcomes.items() if outcome in (None, "crash", "hang")}
    passes = {
        str(root / case / f"{script}.py"): outcome == "ok"
        for (case, script), outcome in outcomes.items()
        if case not in unfit
    }
    return passes, results.runs[0].build


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", default="default")
    parser.add_argument("--cases", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="the slowest way runs only once")
    args = parser.parse_args()
    root, jobs = Project(args.cases).root, str(default_jobs("cpu"))
    (target,) = choose_targets([args.torch], [], "cpu", Project().matrix)
    with target.acquire() as build, tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ours = [sys.executable, "-m", "torchcases", "run", "--cases", root, *target.flags]
        passes, record = choose_scripts(ours, root, scratch)
        names = sorted({Path(script).parent.name for script in passes})
        (scratch / "scripts.json").write_text(json.dumps(list(passes)))
        shutil.copy(Path(__file__).with_name("rivals.py"), scratch)
        uv = [sys.executable, "-m", "uv", "pip", "install", "--compile-bytecode", *RIVALS]
        timed([*uv, "--python", build.python, "--target", scratch / "tools"])

        for folder in ("home", "tmp"):
            (scratch / folder).mkdir()
        env = environment(Settings(), "cpu", scratch, managed=True)
        env["PYTHONPATH"] = str(scratch / "tools")
        pytest = [build.python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "rivals.py"]
        ways = {
            OURS: ([*ours, *names], os.environ),
            SLOWEST: ([*pytest, "-n", jobs], env | {"WAY": "process"}),
            "pytest-forked": ([*pytest, "-n", jobs, "--forked"], env),
            "all in one process": ([*pytest, "-p", "no:xdist"], env),
        }
        seconds = {way: [] for way in ways}
        differing = dict.fromkeys(ways, 0)
        log = scratch / "outcomes"
        for round_number in range(args.rounds):  # interleaved, so that drift hits all ways alike
            for way, (command, variables) in ways.items():
                if way == SLOWEST and round_number:
                    continue
                log.unlink(missing_ok=True)
                seconds[way].append(timed(command, env=variables, cwd=scratch))
                print(f"{way}: {seconds[way][-1]:.1f} s", file=sys.stderr)
                if way != OURS:
                    seen = dict(map(json.loads, log.read_text().splitlines()))
                    differing[way] = sum(seen[script] != ok for script, ok in passes.items())

    total = len(case_folders(root))
    print(f"\n{len(passes)} scripts of {len(names)} cases ({total - len(names)} others left out)")
    print(f"torch {record.version}, {jobs} cores, {record.cpu}; median of {args.rounds}\n")
    print(f"{'way':<27} {'seconds':>8} {'times ours':>11} {'outcomes unlike ours':>21}")
    for way, times in seconds.items():
        median = statistics.median(times)
        ratio = median / statistics.median(seconds[OURS])
        print(f"{way:<27} {median:>8.1f} {ratio:>11.2f} {differing[way]:>21}")


if __name__ == "__main__":
    main()
