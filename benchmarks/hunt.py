"""Time a hunt's eager draws against the same calls in a plain loop. `nox -s bench` runs this.

A build is hunted against itself, and each call that it makes on either side is noted. The plain
loop then makes those calls, with their tensors and their backward, and looks at nothing. Both are
measured in processor time, the host's included. Last comes the host's memory, also at ten times
the draws.
"""

import argparse
import contextlib
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from variants import run_ours

from torchcases.builds.targets import choose_targets
from torchcases.cli import main as torchcases
from torchcases.engine.batches import NO_SPINNING
from torchcases.engine.settings import Settings, environment
from torchcases.hunt import planning
from torchcases.hunt.programs import READING
from torchcases.hunt.sides import Side
from torchcases.project import Project

# The calls in a batch share the statements that they have in common, so each is compiled once.
# Some calls corrupt memory, so each batch has a fork. One that dies makes the loop look quicker.
LOOP = """\
import contextlib, ctypes, gc, json, os, sys, warnings
warnings.simplefilter("ignore")
library, calls = json.load(open(sys.argv[1]))
names = {}
exec(library, names)
compiled = {}
for text in {text for statements in calls for text in statements}:
    with contextlib.suppress(SyntaxError):
        compiled[text] = compile(text, "call", "exec")
# What torch imports at first use is imported once, and not in each fork.
import torch, torch._dynamo, torch.fx.experimental.symbolic_shapes
with torch.autograd.forward_ad.dual_level():
    torch.autograd.forward_ad.make_dual(torch.ones(1), torch.ones(1))
# As in a hunt, a fork does not scan what it inherits, and keeps the memory that it frees.
gc.freeze()
for option in (-1, -3):
    ctypes.CDLL(None).mallopt(option, 2**25)
for start in range(0, len(calls), 3000):
    if os.fork():
        os.wait()
        continue
    for statements in calls[start : start + 3000]:
        try:
            own = dict(names)
            for text in statements:
                exec(compiled[text], own)
        except Exception:
            pass
    os._exit(0)
os._exit(0)
"""
EAGER = "not (python_ or models or loading or modules or sampling or differentiating or optim)"


def processor_seconds():
    kinds = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return sum(sum(resource.getrusage(kind)[:2]) for kind in kinds)


def plain(pieces):
    """Without the statements that describe what happened."""
    kept = (
        piece.text.partition("\n")[2] if piece.stage == READING else piece.text for piece in pieces
    )
    return list(filter(None, kept))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", default="default")
    parser.add_argument("--shard", default="1/6")
    parser.add_argument("--draws", type=int, default=750)
    args, _ = parser.parse_known_args()
    (target,) = choose_targets([args.torch], [], "cpu", Project().matrix)
    calls, run = defaultdict(list), Side.run

    def noting(side, scope, programs, **how):
        answers = run(side, scope, programs, **how)
        pairs = zip(programs, answers, strict=True)
        calls[scope] += (plain(p) for p, answer in pairs if answer.outcome in ("ok", "raises"))
        return answers

    Side.run, planning.DRAWS_PER_SLOW_ONE = noting, 10**9
    with target.acquire() as build, tempfile.TemporaryDirectory() as name:
        scratch, python = Path(name), str(build.python)
        flags = ["-k", EAGER, "--shard", args.shard, "--draws", str(args.draws)]
        flags += ["--json", str(scratch / "found.json")]
        start = processor_seconds()
        with contextlib.redirect_stdout(io.StringIO()):
            torchcases(["hunt", "--good", python, "--bad", python, *flags])
        ours = processor_seconds() - start
        draws = json.loads((scratch / "found.json").read_text())["draws"]

        for folder in ("home", "tmp"):
            (scratch / folder).mkdir()
        env = environment(Settings(env=dict(NO_SPINNING)), "cpu", scratch, managed=True)
        loop = 0.0
        for scope, own in calls.items():
            library = scope.definitions(frozenset(scope.names))
            (scratch / "calls.json").write_text(json.dumps([library, own]))
            start = processor_seconds()
            command = [python, "-c", LOOP, scratch / "calls.json"]
            subprocess.run(command, env=env, capture_output=True, check=True)
            loop += processor_seconds() - start
        print(f"\n{draws} draws on {os.cpu_count()} cores, in processor time for each:")
        print(f"the hunt {ours / draws * 1000:.2f} ms, a plain loop {loop / draws * 1000:.2f} ms")
        print(f"the hunt takes {ours / loop:.2f} times as long", flush=True)

        command = [sys.executable, "-m", "torchcases", "hunt", "--good", python, "--bad", python]
        command += ["-k", EAGER, "--shard", "1/48"]
        sizes = args.draws, 10 * args.draws
        peaks = {each: run_ours([*command, "--draws", str(each)])[2] for each in sizes}

    for each, peak in peaks.items():
        print(f"the host, with --draws {each}: {peak:.0f} MiB at most")


if __name__ == "__main__":
    main()
