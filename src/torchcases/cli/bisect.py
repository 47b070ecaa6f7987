"""Find the release or the night in which a case or a plain script changed.

It assumes one transition between the two ends; `torchcases sweep` shows them all.
"""

import argparse
import shlex
import tempfile
from dataclasses import replace
from pathlib import Path

from torchcases.bisect import candidates
from torchcases.bisect.render import describe
from torchcases.bisect.search import Experiment, Search
from torchcases.builds.gpu import require_gpu
from torchcases.builds.resolve import IndexFailure
from torchcases.engine.heaps import GUARDED
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, Exit, UsageError, shown
from torchcases.model.case import DEFAULT_TIMEOUT, SCRIPTS
from torchcases.model.condition import CheckId
from torchcases.model.devices import BY_NAME
from torchcases.model.load import case_folders, cases_root, load_case
from torchcases.model.suite import suite_of_scripts
from torchcases.options import (
    add_cases_option,
    add_output_options,
    add_runner_options,
    changed_flags,
    positive_float,
    settings_from,
    tolerance_from,
)
from torchcases.util.files import read_script, write_text
from torchcases.variants.load import Questions


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("subject", metavar="SCRIPT|NAME", help="a Python file, or the name of a case or a variant")
    add(
        "--good",
        required=True,
        metavar="V",
        help="a build that does what you want: 2.4, 2.4.1, latest, nightly-2026-12-24, ...",
    )
    add("--bad", required=True, metavar="V", help="an older or newer build that does not")
    add("--script", choices=SCRIPTS, help="which of a case's scripts (default: repro)")
    add(
        "--timeout",
        type=positive_float,
        metavar="S",
        help=f"seconds after which the script hangs (default: the case's, or {DEFAULT_TIMEOUT:g})",
    )
    add_output_options(add)
    add_cases_option(add)
    add_runner_options(add)


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="torchcases-") as scratch:
        return _bisect(args, _subject(args, Path(scratch).resolve()))


def _bisect(args: argparse.Namespace, subject: Experiment) -> int:
    device = args.device
    if BY_NAME[device].is_nvidia:
        require_gpu()
    good, bad = (candidates.named(word, device) for word in (args.good, args.bad))
    if good.version == bad.version:
        raise UsageError(f"--good and --bad are both {good.version}. Give two different builds.")
    low, high = sorted((good, bad), key=lambda candidate: candidate.version)
    between = candidates.listed(low, high, device) + candidates.nights(low, high, device)
    caveats = []
    with Search(subject) as search:
        search.start(good, bad)
        search.narrow(between)
        older, newer = search.ends
        try:
            search.narrow(candidates.patches(older.candidate, newer.candidate, device))
        except IndexFailure:
            raise
        except CannotRun as error:
            caveats.append(f"Patch releases between these two were not searched: {error}")
        search.confirm()
        condition = subject.settings.condition(device).without_secrets()
        flags = [*condition.device.flags, *condition.flags]
        if subject.tolerance:
            flags += changed_flags(args, add_output_options)
        sweep = shlex.join(["torchcases", "sweep", shown(subject.script.path), *flags])
        if CheckId.named(args.subject).variant:
            show = shlex.join(["torchcases", "show", args.subject])
            sweep = f"{show} > a.py && {shlex.join(['torchcases', 'sweep', 'a.py', *flags])}"
        print(describe(search, caveats, sweep))
    return Exit.OK


def _subject(args: argparse.Namespace, scratch: Path) -> Experiment:
    path = Path(args.subject)
    needs: tuple[str, ...] = ()
    settings = settings_from(args)
    if CheckId.named(args.subject).variant and not path.is_file():
        variant, which = (
            Questions().named(cases_root(args.cases), args.subject),
            args.script or "repro",
        )
        script = replace(Script.of(variant.question.case, which), path=scratch / f"{which}.py")
        script = replace(script, threads=variant.question.threads)
        write_text(script.path, variant.source(which))
        needs = (*variant.question.case.needs, *variant.api.needs)
    elif path.suffix == ".py" or (path.is_file() and path.name != "case.toml"):
        if args.script:
            raise UsageError(f"--script chooses within a case, but {path} is a script already.")
        read_script(path)
        script = Script(path.resolve())
        settings = replace(settings, suite=suite_of_scripts([path]) or settings.suite)
    else:
        (folder,) = case_folders(cases_root(args.cases), [args.subject])
        case = load_case(folder)
        if args.device not in case.devices:
            raise UsageError(f"{case.name} is for {case.devices[0]} only. Add --device for that.")
        script, needs = Script.of(case, args.script or "repro"), case.needs
        if any(entry.is_erratic_bug for entry in case.timeline(args.device)):
            script = replace(script, default_env=GUARDED)
    tolerance = tolerance_from(args)
    script = replace(script, timeout=args.timeout or script.timeout, keeps_stdout=bool(tolerance))
    return Experiment(script, args.device, settings, needs, args.discard, tolerance)
