"""From measurements to a timeline. Nothing here runs a script or touches a file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from torchcases.errors import Error, Exit
from torchcases.model.case import Case
from torchcases.model.devices import CPU
from torchcases.model.expectation import Expectation, expect, is_unmeasured
from torchcases.model.judge import judge, matches
from torchcases.model.matrix import Matrix
from torchcases.model.messages import choose_fragment, line_fragment
from torchcases.model.observation import Observation
from torchcases.model.results import Verdict
from torchcases.model.suite import suite_of_cases
from torchcases.model.timeline import Entry, Expected, entry_at
from torchcases.model.versions import TorchVersion
from torchcases.record.wording import merge_rewordings, shows, telling_warning

_NOT_THERE_YET = re.compile(
    r"(module '?torch[\w.]*'?|'(Tensor|torch[\w.]*)' object) has no attribute|No module named"
    r"|cannot import name|unexpected keyword argument|invalid combination of arguments"
    r"|takes no keyword arguments"
)
_SILENT_OR_FATAL = {"wrong", "crash", "hang"}


class Refusal(Error):
    """The measurements are not fit to become a timeline."""

    exit_code = Exit.SURPRISE


@dataclass(frozen=True)
class Measurement:
    """Repeated runs of a case's scripts on one build."""

    repro: Sequence[Observation]
    fixed: Sequence[Observation] = ()  # a guard has none

    @property
    def fix_works(self) -> bool:
        return all(seen.outcome == "ok" and not seen.fault for seen in self.fixed)

    @property
    def lacks_feature(self) -> bool:
        seen = self.repro[0]
        if seen.fault and seen.type == "SyntaxError":
            return True
        return seen.outcome == "raises" and bool(_NOT_THERE_YET.search(seen.message))


Measurements = Mapping[TorchVersion, Measurement]


def derive(
    case: Case,
    device: str,
    measured: Measurements,
    *,
    accept_regression: bool = False,
    link: str = "",
) -> tuple[Entry, ...]:
    """The new timeline. Releases that were not measured keep what the old one says of them."""
    old, matrix = case.entries(device), case.matrix
    if old:
        measured = _without_stray_patches(measured, old[0].since, matrix)
    for version, measurement in measured.items():
        _refuse_flaky(version, measurement, entry_at(old, version))
    if not accept_regression:
        _refuse_worse(case, device, measured)
    points: dict[TorchVersion, Entry] = {}
    for version in (*case.timeline(device).releases, *(entry.since for entry in old)):
        entry = entry_at(old, version)
        if entry and version not in measured and (not case.earliest or version >= case.earliest):
            points[version] = entry
    # A guard that lacks an API on one of the team's releases has failed there.
    applicable = measured
    if not case.is_guard:
        applicable = _from_the_start(measured, min(points, default=None), old, case.wordings)
    previous = None
    for version in sorted({*points, *applicable}):
        if version in applicable:
            following = None
            if is_unmeasured(case, device, version):
                following = _entry_after(case, device, version)
            maker = _EntryMaker(case, old, applicable, version, link, following)
            points[version] = maker.entry(previous)
        previous = points[version]
    entries: list[Entry] = []
    for version in sorted(points):
        if not entries or replace(points[version], since=entries[-1].since) != entries[-1]:
            entries.append(replace(points[version], since=version))
    return merge_rewordings(entries, old)


def _without_stray_patches(
    measured: Measurements, start: TorchVersion, matrix: Matrix
) -> Measurements:
    """A patch release cannot move the start past a listed release that was not run with it."""
    skipped = [v for v in matrix.releases if v < start and v not in measured]
    return {
        version: measurement
        for version, measurement in measured.items()
        if not (matrix.is_unlisted_patch(version) and skipped and version < skipped[-1])
    }


def _entry_after(case: Case, device: str, version: TorchVersion) -> Entry | None:
    """The next entry, if its change may have come as early as `version`."""
    following = next((entry for entry in case.entries(device) if entry.since > version), None)
    measured = case.timeline(device).releases
    if following is None or any(version < each < following.since for each in measured):
        return None
    return following


def _from_the_start(
    measured: Measurements,
    first_kept: TorchVersion | None,
    old: Sequence[Entry],
    wordings: Sequence[str],
) -> Measurements:
    """Without the early releases on which the fix fails or the repro's feature does not exist."""
    versions = sorted(measured)
    works = [v for v in versions if measured[v].fix_works]
    # Releases that lack the API are skipped, unless that error is the case's subject. It is if
    # the case's wordings quote it, or if every release gives it.
    starts = [
        v
        for v in works
        if not measured[v].lacks_feature
        or any(wording in measured[v].repro[0].message for wording in wordings)
    ]
    if not starts and (first_kept is None or _NOT_THERE_YET.search(old[0].message)):
        starts = works
    start = min([*starts[:1], *([first_kept] if first_kept else [])], default=None)
    if start is None:
        seen = measured[versions[-1]].fixed[0]
        raise Refusal(
            f"fixed.py works on none of these builds. On {versions[-1]}: "
            f"{seen.fault or seen.describe()}. Mend it, then record again."
        )
    return {version: measured[version] for version in versions if version >= start}


def _refuse_flaky(version: TorchVersion, measurement: Measurement, old: Entry | None) -> None:
    for script, declared in (("repro", old), ("fixed", old and old.fixed)):
        runs: Sequence[Observation] = getattr(measurement, script)
        ways = {(seen.outcome, seen.type): seen for seen in runs}
        # Reading stray memory gives one or the other, and an entry can say so.
        if len(ways) <= 1 or {outcome for outcome, _ in ways} == {"wrong", "crash"}:
            continue
        if not (declared and all(matches(declared, seen) for seen in runs)):
            raise Refusal(
                f"{script}.py is flaky on {version}: "
                f"{'; and '.join(seen.describe(80) for seen in ways.values())}. Seed it, or make "
                "its check certain. If only fresh interpreters differ, set fresh = true."
            )


def _refuse_worse(case: Case, device: str, measured: Measurements) -> None:
    for version in sorted(measured):
        for script in case.scripts:
            plan = expect(case, script, version, device)
            seen: Observation = getattr(measured[version], script)[0]
            if not isinstance(plan, Expectation):
                continue
            # Nothing was known of an old release that was not measured. A newer one may regress.
            if plan.unmeasured and version < max(case.timeline(device).releases):
                continue
            if not case.is_guard:
                plan = replace(plan, incidental=measured[version].fixed[0].warnings)
            if judge(plan, seen).verdict is Verdict.REGRESSION:
                raise Refusal(
                    f"{script}.py is worse on {version} than its timeline says: expected "
                    f"{plan.describe()}, observed {seen.describe(100)}. Report it upstream if "
                    "torch is at fault; to record it, pass --accept-regression."
                )


@dataclass
class _EntryMaker:
    case: Case
    old: Sequence[Entry]
    measured: Measurements
    version: TorchVersion
    link: str
    following: Entry | None  # on a release that is measured for the first time

    def __post_init__(self) -> None:
        self.here = self.measured[self.version]
        self.in_force = entry_at(self.old, self.version)
        self.neighbours = [entry for entry in (self.in_force, self.following) if entry]
        # Where both fit, the entry of the same minor is the likelier to have the right `bug`.
        if self.following and self.following.since.minor == self.version.minor:
            self.neighbours.reverse()

    def entry(self, previous: Entry | None) -> Entry:
        runs, in_force = self.here.repro, self.in_force
        # Wording that someone chose wins over ours, and an open range wins over a new one.
        known = [e for e in (*self.neighbours, *self.old, previous) if e and not e.reported]
        fitting = (e for e in known if all(matches(replace(e, warns=""), seen) for seen in runs))
        entry = next((e for e in fitting if e is in_force or self._is_complete(e)), None)
        if entry is None or not self._is_complete(entry):
            entry = self._new(entry)
        for seen in runs:
            if seen.fault and not (entry.message and entry in self.old):  # as the judge has it
                raise Refusal(f"repro.py is broken on {self.version}: {seen.fault}.")
            if seen.off_device:
                raise Refusal(f"repro.py fails on {self.version} before it touches the GPU.")
        return replace(entry, warns=self._warns(previous), fixed=self._fixed())

    def _is_complete(self, entry: Entry) -> bool:
        return self.here.repro[0].outcome != "raises" or bool(
            entry.type and entry.at and entry.message
        )

    def _new(self, partial: Entry | None) -> Entry:
        found = _describe(self.here.repro, self.case.source("repro"))
        if partial:
            filled = {
                key: getattr(partial, key) or getattr(found, key)
                for key in ("type", "message", "at")
            }
            return replace(partial, **filled)
        alike = (
            self.in_force if self.in_force and self.in_force.outcomes == found.outcomes else None
        )
        # A GPU that does as the CPU does has the same bug, or the same intended error.
        on_cpu = entry_at(self.case.entries(CPU.name), self.version)
        if not alike and on_cpu and on_cpu.outcomes == found.outcomes:
            alike = on_cpu
        bug = alike.bug if alike else self._is_bug(found.outcomes[0])
        entry = Entry(**vars(found), since=self.version)
        return replace(entry, bug=bug, link=alike.link if alike else "")

    def _is_bug(self, outcome: str) -> bool:
        """A first guess, which the author may overrule in the file."""
        if self.case.is_guard and self.case.kind in ("", "framework-bug"):
            return outcome != "ok"
        if outcome == "ok" or self.case.kind == "behaviour-change":
            return False
        if self.case.kind == "user-error":
            return outcome == "crash"
        if outcome in _SILENT_OR_FATAL:
            return True
        seen = {entry.since: entry.outcomes[0] for entry in self.old}
        seen |= {version: each.repro[0].outcome for version, each in self.measured.items()}
        if any(other == "ok" for version, other in seen.items() if version > self.version):
            return True
        # An error that takes over from a wrong result is usually the repair.
        return "ok" in seen.values() and not _SILENT_OR_FATAL & set(seen.values())

    def _warns(self, previous: Entry | None) -> str:
        # A warning that the author deleted stays deleted.
        if self.neighbours and not any(entry.warns for entry in self.neighbours):
            return ""
        runs = self.here.repro
        for entry in filter(None, (*self.neighbours, *self.old, previous)):
            is_carried = runs[0].outcome in ("ok", "wrong", *entry.outcomes)
            if entry.warns and is_carried and shows(runs, entry.warns):
                return entry.warns
        if self.case.is_guard:  # only a fix can tell which warnings are incidental
            return ""
        everywhere = self.measured.values()
        outcomes = {each.repro[0].outcome for each in everywhere}
        outcomes.update(outcome for entry in self.old for outcome in entry.outcomes)
        of_the_fix = [warning for each in everywhere for warning in each.fixed[0].warnings]
        return telling_warning(self.case, runs, of_the_fix, always_ok=outcomes == {"ok"})

    def _fixed(self) -> Expected:
        runs = self.here.fixed
        if self.here.fix_works:
            return Expected()
        if fault := next((seen.fault for seen in runs if seen.fault), ""):
            raise Refusal(f"fixed.py is broken on {self.version}: {fault}.")
        for entry in filter(None, (self.in_force, *self.old)):
            if all(matches(entry.fixed, seen) for seen in runs):
                return entry.fixed
        if not self.link:
            mend = "Mend it"
            if suite_of_cases(self.case.path):
                mend = "Delete it to record a guard that has no fix, mend it"
            raise Refusal(
                f"fixed.py works on an earlier release but not on {self.version}: "
                f"{runs[0].describe(100)}. {mend}, or bound the case with `earliest` or `until`. "
                "If torch is at fault, pass --link with the URL of the report."
            )
        return replace(_describe(runs, self.case.source("fixed")), bug=True, link=self.link)


def _describe(runs: Sequence[Observation], source: str) -> Expected:
    first = runs[0]
    outcomes = tuple(sorted({seen.outcome for seen in runs}, reverse=True))
    at = line_fragment(first.at[-1]) if first.at and len({seen.at for seen in runs}) == 1 else ""
    if first.outcome == "raises":
        message = choose_fragment([seen.message for seen in runs])
        return Expected(outcomes=outcomes, type=first.type, message=message, at=at)
    # With several checks, another one failing is another problem.
    several = len(re.findall(r"\bassert", source)) > 1
    return Expected(outcomes=outcomes, at=at if several and outcomes == ("wrong",) else "")
