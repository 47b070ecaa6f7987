"""How time and memory grow with the number of cases: `python benchmarks/scale.py`."""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from torchcases.model.results import Results
from torchcases.project import Project
from torchcases.worker.processes import children, read_proc

# Copies of these, so that both sizes hold the same mixture.
SAMPLE = ["complex_grad", "custom_function_variable", "double_vs_float_backward", "gru_dtype_gpu"]


def memory(pid):
    """MiB. Pss counts a page that forks share only once."""
    fields = read_proc(f"{pid}/smaps_rollup").partition("\nPss:")[2].split()
    return int(fields[0]) / 1024 if fields else 0


def family_memory(pid):
    return memory(pid) + sum(map(family_memory, children(pid)))


def measure(*arguments, watch=False):
    """Seconds; and, if watched, the peak memory of the whole run and of the host process."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "torchcases", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    whole = own = 0
    while watch and process.poll() is None:
        whole, own = max(whole, family_memory(process.pid)), max(own, memory(process.pid))
        time.sleep(0.5)
    if process.wait():
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, whole, own


def results_on_every_release(folder, names):
    """What `run --torch all` would write for the copies, from one real run of the originals."""
    sample = folder / "sample.json"
    if not sample.exists():
        measure("run", *SAMPLE, "--torch", "all", "--json", sample)
    results = Results.read(sample)
    for run in results.runs:
        run.results = [
            replace(result, case=name)
            for name, original in names.items()
            for result in run.results
            if result.case == original
        ]
    results.write(folder / "copies.json")
    return folder / "copies.json"


def main(scratch):
    print(f"--help: {measure('--help')[0]:.2f} s; list: {measure('list')[0]:.2f} s")
    for size in (200, 2000):
        with tempfile.TemporaryDirectory() as folder:
            names = {f"copy_{number}": SAMPLE[number % len(SAMPLE)] for number in range(size)}
            for name, original in names.items():
                shutil.copytree(Project().root / original, Path(folder, name))
            results = results_on_every_release(scratch, names)
            recording = measure("record", "--cases", folder, "--from", results)[0]
            run = ["run", "--cases", folder, "--torch", "default"]
            listing = measure("list", "--cases", folder)[0]
            collecting = measure(*run, "--collect-only")[0]
            seconds, whole, own = measure(*run, watch=True)
        print(
            f"{size} cases: list {listing:.2f} s, collect {collecting:.2f} s, run {seconds:.1f} s, "
            f"{seconds / size / 2 * 1000:.1f} ms a script, "
            f"peak {whole:.0f} MiB, of which the host {own:.0f}; "
            f"record from every release {recording:.1f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
