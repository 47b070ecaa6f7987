"""Time the variants against a process for each. `nox -s bench` runs this."""

import argparse
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter

from scale import memory

from torchcases.builds.targets import choose_targets
from torchcases.engine.settings import Settings, default_jobs, environment
from torchcases.model.results import Results
from torchcases.project import Project
from torchcases.worker.processes import read_proc

SAMPLE = 40


def run_ours(command):
    """Its seconds; and the processor time and the peak memory of the host process alone."""
    start, peak, ticks = perf_counter(), 0, 0
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        fields = read_proc(f"{process.pid}/stat").rpartition(")")[2].split()
        ticks, peak = max(ticks, sum(map(int, fields[11:13]))), max(peak, memory(process.pid))
        try:
            process.wait(0.2)
        except subprocess.TimeoutExpired:
            continue
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return perf_counter() - start, ticks / 100, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", default="default")
    parser.add_argument("--cases", type=Path)
    args, _ = parser.parse_known_args()
    project = Project(args.cases)
    root, variants = project.root, {v.name: v for v in project.variants(project.cases())}
    if not variants:
        return
    names = sorted({variant.case.name for variant in variants.values()})
    (target,) = choose_targets([args.torch], [], "cpu", project.matrix)
    with target.acquire() as build, tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        command = [sys.executable, "-m", "torchcases", "run", "--variants", "--cases", root, *names]
        seconds, host, peak = run_ours([*command, *target.flags, "--json", scratch / "r.json"])
        ran = [r for _, r in Results.read(scratch / "r.json") if r.case in variants and r.observed]
        for folder in ("home", "tmp"):
            (scratch / folder).mkdir()
        env = environment(Settings(), "cpu", scratch, managed=True)

        def agrees(result):
            script = variants[result.case].source("repro")
            done = subprocess.run([build.python, "-c", script], env=env, capture_output=True)
            return (done.returncode == 0) == (result.observed.outcome == "ok")

        start = perf_counter()
        with ThreadPoolExecutor(default_jobs("cpu")) as pool:
            agreeing = sum(pool.map(agrees, random.Random(0).sample(ran, SAMPLE)))
        each_alone = (perf_counter() - start) / SAMPLE

    each = seconds / len(ran)
    print(f"\n{len(ran)} variants in {seconds:.1f} s: {each * 1000:.2f} ms each")
    print(f"a process for each, by a sample of {SAMPLE}: {each_alone * 1000:.0f} ms each")
    print(f"{each_alone / each:.0f} times as fast; {agreeing} of the sample agree with ours")
    print(
        f"the host: {host / len(ran) * 1000:.2f} ms of processor time each, {peak:.0f} MiB at most"
    )


if __name__ == "__main__":
    main()
