"""What noxfile.py's sessions do. nox would exit 0 if all of them skipped; these never do."""

import datetime
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import nox

from torchcases.builds.gpu import require_gpu, why_no_gpu
from torchcases.errors import CannotRun, Exit
from torchcases.hunt.results import HUNTS, HuntReport
from torchcases.model.devices import BY_NAME
from torchcases.model.results import BuildRecord, Results, Run
from torchcases.project import Project
from torchcases.running.summary import summarise
from torchcases.util.text import printable

ACTIONLINT = "actionlint ==1.7.12"
# That version does not know GitHub's `queue` yet.
_ACTIONLINT_FLAGS = ("-ignore", 'unexpected key "queue" for "concurrency" section')


def releases(device: str) -> list[nox.param]:
    """Parameters that make `nox -s "cases-cpu(2.4)"` a session."""
    return [nox.param(str(v), id=v.minor) for v in Project().matrix.listed(device)]


def lint_workflows(session: nox.Session) -> None:
    """actionlint is not a Python package, so it comes from conda-forge, into the session."""
    folder = Path(session.create_tmp()).resolve()
    prefix = folder / ACTIONLINT.replace(" ==", "-")
    if not (prefix / "bin" / "actionlint").exists():
        conda = ["python", "-m", "torchcases.builds.conda", str(prefix), str(folder), ""]
        session.run(*conda, ACTIONLINT)
    workflows = sorted(map(str, Path(".github/workflows").glob("*.yml")))
    session.run(str(prefix / "bin" / "actionlint"), *_ACTIONLINT_FLAGS, *workflows, external=True)
    session.run("zizmor", "--offline", "--strict-collection", *workflows)


class MatrixRun:
    """The sessions of one call to nox, and the summary that ends them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parts: list[Results] = []
        self._instead: set[str] = set()
        self._hunts: list[Exit] = []

    def add(self, session: nox.Session, torch: str, device: str) -> None:
        """Run the cases on one build, unless the user's arguments name builds of their own."""
        if BY_NAME[device].is_nvidia and not _names(session, "--python"):
            try:
                require_gpu()
            except CannotRun as error:
                session.warn(str(error))
                self._finish(session, Exit.CANNOT_RUN)
        build = ["--torch", torch]
        with_variants = torch == "nightly" or BY_NAME[device].is_gpu
        if _names(session, "--torch", "--python"):
            if device in self._instead:
                session.skip("the builds named after -- have run in its place")
            self._instead.add(device)
            build, torch = [], "chosen"
        path = self._folder / f"{device}-{torch}.json"
        path.unlink(missing_ok=True)
        session.notify("summary")
        command = ["run", *build, "--device", device]
        if with_variants:
            command.append("--variants-if-any")  # the user may name cases that have none
        try:
            # What ends in 3 is weighed below: it may only mean that nothing applies here.
            arguments = [*command, "--json", str(path), *session.posargs]
            _torchcases(session, arguments, [Exit.OK, Exit.CANNOT_RUN])
        finally:
            lost = Run(build=BuildRecord(version=torch), device=device, error="it left no results")
            results = Results.read(path) if path.exists() else Results(runs=[lost])
            self._parts.append(results)
        if results.interrupted or any(run.error for run in results.runs):
            session.error("could not run")
        if results.without_variants:
            session.error("no variant ran")
        if not any(run.ran for run in results.runs):
            reasons = sorted({result.reason for _, result in results})
            session.skip(printable(reasons[0]) if len(reasons) == 1 else "no selected case applies")

    def add_nightly(self, session: nox.Session, device: str) -> None:
        """Beside a run on the CPU, a missing GPU is a visible skip. Alone, it is a failure."""
        if BY_NAME[device].is_nvidia and self._parts and (cause := why_no_gpu()):
            session.skip(f"CUDA was not tested: no GPU: {cause}")
        earlier = len(self._parts)
        try:
            self.add(session, "nightly", device)
        finally:
            tonight = Results.merge(self._parts[earlier:])
            has_run = any(run.ran for run in tonight.runs) and not tonight.interrupted
            if has_run and not session.posargs:  # those are flags of `run`, and choose a part
                self._hunt(session, device)

    def _hunt(self, session: nox.Session, device: str) -> None:
        """With a fixed seed, and with one for the night."""
        today = datetime.datetime.now(datetime.UTC)
        codes = []
        for name, seed in zip(HUNTS, ("0", f"{today:%Y%m%d}"), strict=True):
            # No JSON file: `report` takes each one under this folder for results.
            out = self._folder / f"{device}-findings-{name}"
            shutil.rmtree(out, ignore_errors=True)
            flags = ["--good", "latest", "--bad", "nightly", "--device", device, "--seed", seed]
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "hunt.json")
                arguments = ["hunt", *flags, "--out", str(out), "--json", str(path)]
                _torchcases(
                    session, arguments, [Exit.OK, Exit.SURPRISE, Exit.USAGE, Exit.CANNOT_RUN]
                )
                codes.append(HuntReport.read(path).exit_code if path.exists() else Exit.CANNOT_RUN)
        self._hunts += codes
        if any(codes):
            session.error("a hunt found a change" if Exit.SURPRISE in codes else "could not hunt")

    def close(self, session: nox.Session) -> None:
        codes = {Results.merge(self._parts).exit_code, *self._hunts}
        order = (Exit.USAGE, Exit.SURPRISE, Exit.CANNOT_RUN, Exit.OK)
        self._finish(session, min(codes, key=order.index))

    def _finish(self, session: nox.Session, code: Exit) -> None:
        if len(self._parts) > 1:
            print(f"\n{summarise(Results.merge(self._parts))}\n", flush=True)
        if code is Exit.SURPRISE:
            session.error("a build did something surprising")
        if code is not Exit.OK:
            raise SystemExit(int(code))  # nox itself has only 0 and 1


def _torchcases(session: nox.Session, arguments: Sequence[str], codes: Sequence[Exit]) -> None:
    # The user's own path stays, so that a torch on it is noticed.
    search = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    variables = {"PYTHONPATH": os.pathsep.join(search)}
    session.run(sys.executable, "-m", "torchcases", *arguments, env=variables, success_codes=codes)


def _names(session: nox.Session, *flags: str) -> bool:
    return any(argument.partition("=")[0] in flags for argument in session.posargs)
