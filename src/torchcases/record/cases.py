"""Recording plain cases: measure or adopt, derive, and write what has changed."""

import difflib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from torchcases.builds.targets import ReleaseTarget
from torchcases.engine.engine import Engine
from torchcases.errors import CannotRun, Error, shown
from torchcases.model.case import Case
from torchcases.model.devices import CPU
from torchcases.model.load import parse_case
from torchcases.model.matrix import USUAL_RELEASES
from torchcases.model.results import Results
from torchcases.model.symptoms import FILE, read_symptoms
from torchcases.model.timeline import Entry
from torchcases.project import Project
from torchcases.record.derive import Measurements, Refusal, derive
from torchcases.record.measure import Sampler, Samples, adopt, applies
from torchcases.record.patches import PatchSearch, also_measured
from torchcases.record.request import RecordRequest
from torchcases.record.rewrite import rewrite, save, with_list
from torchcases.record.symptoms import as_toml, derive_symptoms
from torchcases.record.wording import whole_wordings
from torchcases.util.files import locked, read_text, write_text
from torchcases.util.text import count, printable


def record_cases(project: Project, engine: Engine, request: RecordRequest) -> list[Error]:
    """Gives an error for each case that could not be recorded."""
    cases = project.cases(request.names)
    problems: list[Error] = list(project.errors)
    digests = {case.name: list(map(case.digest, case.scripts)) for case in cases}
    rows = defaultdict(list)
    for path in request.files:
        for run, result in Results.read(path):
            rows[result.case].append((path, run, result))
    measured = (
        {} if request.files or not cases else {engine.device: _measure(cases, engine, request)}
    )
    recorded = 0
    for case in cases:
        try:
            if list(map(case.digest, case.scripts)) != digests[case.name]:
                raise Refusal("its scripts changed while they were being measured. Record again.")
            samples = measured or adopt(case, rows[case.name], request)
            with locked(case.path):
                has_results = _record(case, samples, request)
            if has_results:
                recorded += 1
            elif request.names:
                raise CannotRun(
                    "has no results to record. Check --device and --torch, or the results file, "
                    "against the case's devices, needs, earliest and until."
                )
        except Error as error:
            error.args = (f"{case.name}: {error}",)
            problems.append(error)
    if not recorded and not problems:
        raise CannotRun("there are no results for any case, so nothing was recorded.")
    return problems


def _measure(cases: Sequence[Case], engine: Engine, request: RecordRequest) -> Sampler:
    matrix, device = cases[0].matrix, engine.device
    cases = [case for case in cases if device in case.devices]
    if engine.discard:  # a build cannot be visited again to confirm, so all of its runs are fresh
        engine = replace(engine, settings=replace(engine.settings, fresh=True))
    words = engine.torch_words(request.torch, request.pythons, default=["all"])
    targets = [
        target
        for target in engine.targets(matrix, words, request.pythons)
        if not isinstance(target, ReleaseTarget) or any(applies(c, target.version) for c in cases)
    ]
    sampler = Sampler(engine, targets, request)

    def draft(case: Case) -> tuple[Entry, ...]:
        try:
            return _derive(case, device, sampler, request) if sampler.of(case) else ()
        except Refusal:  # it is refused again, and reported, when its turn comes
            return ()

    if cases:
        sampler.measure(cases)
    if cases and device == CPU.name:
        mode = request.patches or ("near" if "all" in words else "none")
        PatchSearch(sampler, matrix, mode).run(cases, draft)
    if not request.dry_run:
        sampler.confirm([(case, entries) for case in cases if (entries := draft(case))])
    return sampler


def _derive(case: Case, device: str, samples: Samples, request: RecordRequest) -> tuple[Entry, ...]:
    accept = request.accept_regression
    return derive(case, device, samples.of(case), accept_regression=accept, link=request.link)


def _record(case: Case, by_device: Mapping[str, Samples], request: RecordRequest) -> bool:
    """Whether there was anything to record from."""
    path = case.path / "case.toml"
    text = before = read_text(path)  # again, since its prose may have been edited meanwhile
    case = replace(case, symptoms=read_symptoms(case.path))  # another `record` may have written
    symptoms, notes = dict(case.symptoms), []
    for device, samples in by_device.items():
        if measured := samples.of(case):
            current = parse_case(text, case.path, case.matrix)
            entries = _derive(current, device, samples, request)
            text = rewrite(text, current, device, entries)
            for key, values in _lists(current, device, entries, samples).items():
                text = with_list(text, case, key, values)
            symptoms[device] = derive_symptoms(
                symptoms.get(device, {}),
                entries,
                measured,
                current.timeline(device).releases,
                samples.unsteady_symptoms(case),
            )
            notes.append(f"{count(len(measured), 'build')} on {device}")
            if early := [version for version in measured if version < entries[0].since]:
                last = measured[early[-1]]
                script, seen = ("repro", last.repro) if last.fix_works else ("fixed", last.fixed)
                why = f"on {early[-1]}, {script}.py {seen[0].describe(80)}"
                notes.append(f"starts at {entries[0].since}, since {why}")
            if case.is_guard:
                notes += _failures_of_guard(entries, measured)
    if not notes:
        return False
    symptoms_path, old, new = case.path / FILE, as_toml(case.symptoms), as_toml(symptoms)
    _print_diff(path, before, text)
    _print_diff(symptoms_path, old, new)
    if text != before and not request.dry_run:
        save(case, text)
    if new != old and not request.dry_run:
        if new:
            write_text(symptoms_path, new)
        else:
            symptoms_path.unlink()
    state = "would change" if request.dry_run else "recorded"
    if text == before and new == old:
        state = "unchanged"
    print(printable(f"{case.name}: {state} ({'; '.join(notes)})"), flush=True)
    return True


def _failures_of_guard(entries: Sequence[Entry], measured: Measurements) -> Iterator[str]:
    """A recorded failure no longer fails a run, so it is said aloud once."""
    runs = {version: each.repro[0] for version, each in sorted(measured.items())}
    if failing := [version for version, seen in runs.items() if seen.outcome != "ok"]:
        releases = ", ".join(map(str, failing))
        yield f"a known failure on {releases}: {runs[failing[-1]].describe(100)}"
    if not any("ok" in entry.outcomes for entry in entries):
        yield "it passes on no build, so make sure that the fault is not the script's own"


def _lists(
    case: Case, device: str, entries: Sequence[Entry], samples: Samples
) -> dict[str, Sequence[object]]:
    """The keys of the whole case that go with a new timeline."""
    measured = samples.of(case)
    seen = {version: each.repro[0] for version, each in measured.items()}
    wordings = [*case.wordings, *whole_wordings(entries, case.entries(device), seen)]
    lists: dict[str, Sequence[object]] = {
        "wordings": list(dict.fromkeys(wordings)),
        "preload": samples.preload_of(case),
    }
    old = case.timeline(device).releases
    releases = sorted({*old, *(v for v in measured.keys() - samples.mid_cycle if not v.night)})
    if device != CPU.name:
        return lists | {"measured_on_cuda": releases}
    patches = lists["also_measured"] = also_measured(case, releases, entries[0].since)
    others = [v for v in releases if v not in patches]
    # The key is left out of an older file for as long as it would only say what is assumed.
    if case.measured or not old or tuple(others) != USUAL_RELEASES:
        lists["measured"] = others or releases
    return lists


def _print_diff(path: Path, before: str, after: str) -> None:
    name = shown(path)
    for line in difflib.unified_diff(
        before.splitlines(), after.splitlines(), name, name, lineterm=""
    ):
        print(printable(line))
