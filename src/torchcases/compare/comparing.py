"""The runs of one comparison, in order, and what each adds to its report."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from torchcases.compare import costs, endings, known
from torchcases.compare.course import Course
from torchcases.compare.differences import differences_of
from torchcases.compare.judging import Replayer
from torchcases.compare.recording import RecordedCall, site_of
from torchcases.compare.replays import scope_of_replays
from torchcases.compare.results import NotCompared, ProgramComparison
from torchcases.compare.runs import BuildRuns
from torchcases.engine.invocation import PYTEST
from torchcases.engine.settings import Script
from torchcases.hunt.changes import gist_of
from torchcases.hunt.sides import Sides
from torchcases.project import Project
from torchcases.util.text import count, shorten

if TYPE_CHECKING:
    from torchcases.worker.protocol import Instruments
    from torchcases.worker.watching.log import CallPlace

_MOST_WARNINGS = 3


class Comparing:
    def __init__(
        self,
        script: Script,
        sides: Sides,
        folder: Path,
        project: Project,
        *,
        runs: int,
        out: Path | None,
    ) -> None:
        """`folder` is for the recorded tensors, and `out` for those that a script needs."""
        self._project, self._runs, self._out = project, runs, out
        labels = [str(each.runner.version) for each in (sides.good, sides.bad)]
        if labels[0] == labels[1]:
            labels = [f"{labels[0]} (good)", f"{labels[1]} (bad)"]
        self.good = BuildRuns(sides.good.runner, labels[0], script, folder)
        self.bad = BuildRuns(sides.bad.runner, labels[1], script, folder)
        device = sides.bad.runner.device
        alike = Sides(sides.good, replace(sides.bad, filling=sides.good.filling))
        self._replayer = Replayer(alike, scope_of_replays(device))
        self.report = ProgramComparison(self.good.runner.record, self.bad.runner.record, device)
        self._lines: set[tuple[str, int, str]] = set()
        how = script.invocation
        assert how
        self._is_pytest = how.module == PYTEST
        roots = [
            how.files.root if how.files else how.folder,
            *([] if how.module else [script.path.parent]),
        ]
        self._projects = [str(each) for each in roots if each]

    def run(self, step: Callable[[str], None]) -> None:
        good, bad = self.good, self.bad
        for runs in (good, bad):
            step(f"running it on {runs.label}")
            runs.run_plain()
            endings.require_sound(runs, must_pass=runs is good)
        for runs, name in ((good, "good"), (bad, "bad")):
            step(f"watching it on {runs.label}")
            runs.watched = runs.run_watched(name, self._watching(keeps_tensors=runs is good))
        if usages := good.usages:
            self.report.steps, self.report.is_cut_off = usages[0]["steps"], usages[0]["is_cut_off"]
        step(f"making {count(len(good.watched.calls), 'call')} again on both")
        self._replay(good.watched.calls)
        self._add_endings()
        self._add_gaps()
        if bad.gets_to_its_end and not bad.seen.broken_since(good.seen):
            step("timing it")
            self._measure()
            self._follow_the_course(step)
        elif effect := Course(good, bad).effect_of_watching(prints_results=False):
            self.report.not_compared.append(effect)
        self._add_new_warnings()
        versions = good.runner.version, bad.runner.version
        unexplained = [each for each in self.report.differences if not each.explanation]
        known.add_cases(unexplained, self._project, versions, self.report.device)
        self.report.is_complete = True

    def _watching(self, *, keeps_tensors: bool) -> Instruments:
        return {"projects": self._projects, "keeps_tensors": keeps_tensors}

    def _replay(self, calls: Iterable[RecordedCall]) -> None:
        """A call that the program avoids on the bad build, as by its version, is left out."""
        has_finished = self.bad.watched.run.seen.outcome == "ok"
        made = [e for e in calls if e.site in self.bad.watched.sites or not has_finished]
        verdicts = list(self._replayer.verdicts(made))
        for verdict in verdicts:
            kept = verdict.replayed.call.kept
            if verdict.gap:
                self._add_gap(kept["api"], kept["place"], verdict.gap)
            else:
                self.report.calls += 1
                self._lines.add(verdict.replayed.call.line)
        self.report.lines = len(self._lines)
        for difference in differences_of(self._replayer, verdicts, self._out):
            self.report.differences.append(difference)

    def _add_gap(self, what: str, place: CallPlace, reason: str) -> None:
        gap = NotCompared(what=what, reason=reason)
        gap.put_at(place)
        if gap not in self.report.not_compared:
            self.report.not_compared.append(gap)

    def _add_gaps(self) -> None:
        good, bad = self.good.watched, self.bad.watched
        for gap in good.gaps:
            self._add_gap(gap["what"], gap["place"], gap["reason"])
        # After a difference, another path through the program is to be expected.
        if self.bad.gets_to_its_end and not self.report.differences:
            for runs, other in ((self.good, bad.sites), (self.bad, good.sites)):
                for seen in runs.watched.seen:
                    if site_of(seen["api"], seen["place"]) not in other:
                        reason = f"the program calls it only on {runs.label}"
                        self._add_gap(seen["api"], seen["place"], reason)
        if not (self.report.calls or self.report.not_compared):
            reason = "it made no call into torch that could be watched"
            self.report.not_compared.append(NotCompared(what="the program", reason=reason))

    def _add_endings(self) -> None:
        good, bad, differences = self.good, self.bad, self.report.differences
        differences[:0] = endings.broken_tests(good, bad)
        if bad.gets_to_its_end:
            have_run = {*bad.seen.passed_tests, *bad.seen.broken_since(good.seen)}
            for test in sorted(set(good.seen.passed_tests) - have_run):
                reason = f"it does not run on {bad.label}"
                self.report.not_compared.append(NotCompared(what=test, reason=reason))
            return
        failure = endings.failure_of(bad, self._projects)
        if replayed := next((e for e in differences if endings.is_the_same(e, failure)), None):
            replayed.reason, failure = failure.reason, replayed
        else:
            differences.insert(0, failure)
        if bad.seen.outcome == "raises":
            known.add_explanation(failure, bad.seen.traceback, self._project, bad.runner.version)

    def _measure(self) -> None:
        """The builds take turns, so that a change in the machine's load falls on both."""
        good, bad, report = self.good, self.bad, self.report
        for _ in range(self._runs - 1):
            good.run_plain()
            bad.run_plain()
        if good.usages and bad.usages:
            report.seconds = costs.time_cost(good.usages, bad.usages)
            report.peak_mib = costs.memory_cost(good.usages, bad.usages)
            if report.seconds.verdict == "more":
                report.slower = costs.slower_calls(good.watched, bad.watched, self._replayer)

    def _follow_the_course(self, step: Callable[[str], None]) -> None:
        course, report = Course(self.good, self.bad), self.report
        prints_results = not self._is_pytest
        if gap := course.unsteadiness() or course.effect_of_watching(prints_results=prints_results):
            report.not_compared.append(gap)
            return
        if departure := course.step_of_departure:
            report.notes.append(course.describe_departure())
        if departure and not report.differences:
            step(f"making every call before step {departure} again")
            how: Instruments = {"focus": [departure - 2, departure - 1], "most_steps": departure}
            how.update(self._watching(keeps_tensors=True))
            self._replay(self.good.run_watched("focus", how).calls)
        if report.differences:
            return
        if departure and course.is_rounding_that_grows():
            report.notes.append(
                f"That is rounding which grows: {self.good.label} parts from itself about as "
                "soon, when only its rounding is changed. What it prints was not compared."
            )
        elif found := course.loss_difference() or (prints_results and course.output_difference()):
            report.differences.append(found)

    def _add_new_warnings(self) -> None:
        known_gists = set(map(gist_of, self.good.seen.warnings))
        new = [each for each in self.bad.seen.warnings if gist_of(each) not in known_gists]
        label = self.bad.label
        self.report.notes += [f"New on {label}: {shorten(e, 200)}" for e in new[:_MOST_WARNINGS]]
