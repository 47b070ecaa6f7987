"""Time a watched run of `compare` against a plain one. `nox -s bench` runs this.

Then come its memory and its disk, also at ten times the steps.
"""

import argparse
import statistics
from pathlib import Path

from torchcases.compare.runs import BuildRuns
from torchcases.engine.engine import Engine
from torchcases.engine.invocation import Invocation
from torchcases.engine.settings import Script, Settings
from torchcases.engine.worker import scratch_folder
from torchcases.project import Project

TRAINING = Path(__file__).resolve().with_name("trainings") / "train.py"
WIDTH, STEPS, ROUNDS = 128, 20, 3
WATCHING = {"projects": [str(TRAINING.parent)], "keeps_tensors": True}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", default="default")
    engine = Engine("cpu", Settings(fresh=True))
    target = engine.target(Project().matrix, parser.parse_known_args()[0].torch)
    with engine.open(target, 1) as runner, scratch_folder({}) as folder:
        for steps, rounds in ((STEPS, ROUNDS), (10 * STEPS, 1)):
            how = Invocation(arguments=(str(steps), str(WIDTH)), instruments={"seeds": True})
            runs = BuildRuns(
                runner, str(runner.version), Script(TRAINING, 600, invocation=how), folder
            )
            ratios = []
            for name in (f"{steps}-{number}" for number in range(rounds)):
                runs.run_plain()
                plain, watched = runs.usages[-1], runs.run_watched(name, WATCHING).run.usage
                ratios.append(watched["seconds"] / plain["seconds"])
            disk = sum(each.stat().st_size for each in (folder / name).iterdir())
            print(
                f"torch {runner.version}, {steps} steps: watched, it takes "
                f"{statistics.median(ratios):.2f} times as long, {watched['peak_kib'] >> 10} MiB "
                f"against {plain['peak_kib'] >> 10} MiB, and {disk >> 20} MiB of disk"
            )


if __name__ == "__main__":
    main()
