"""Measuring the patch releases that the matrix leaves out, so that boundaries are exact."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from torchcases.builds.build import Target
from torchcases.builds.index import releases_between
from torchcases.builds.store import Store
from torchcases.builds.targets import ReleaseTarget
from torchcases.errors import CannotRun
from torchcases.model.case import Case
from torchcases.model.devices import CPU
from torchcases.model.matrix import Matrix
from torchcases.model.timeline import Entry
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.record.measure import Sampler, applies
from torchcases.util.text import printable

MODES = ("near", "installed", "all", "none")


class PatchSearch:
    """Adds measurements to a sampler. A patch release that cannot be had is noted and left out."""

    def __init__(self, sampler: Sampler, matrix: Matrix, mode: str) -> None:
        self._sampler, self._matrix, self._mode = sampler, matrix, mode
        self._tried: dict[str, set[TorchVersion]] = defaultdict(set)  # by case
        self._unusable: set[TorchVersion] = set()
        self._published: dict[TorchVersion, list[TorchVersion]] = {}  # by the listed one below
        self._lookup_failed = False

    def run(self, cases: Sequence[Case], draft: Callable[[Case], Sequence[Entry]]) -> None:
        """`draft` gives a case's timeline by what the sampler has measured so far."""
        if self._mode == "installed":
            installed = _installed_patches(self._matrix)
            self._measure([(case, version) for case in cases for version in installed])
        elif self._mode == "all":
            published = self._between(min(self._matrix.releases), None)
            self._measure([(case, version) for case in cases for version in published])
        elif self._mode == "near":
            # A bug that lived only in a patch release makes no change for the matrix to show.
            self._measure([(case, version) for case in cases for version in self._named(case)])
            while wanted := [(c, v) for c in cases for v in self._next_steps(c, draft(c))]:
                self._measure(wanted)

    def _named(self, case: Case) -> list[TorchVersion]:
        starts = (entry.since for entry in case.entries(CPU.name) if not entry.reported)
        return [v for v in (*case.also_measured, *starts) if self._matrix.is_unlisted_patch(v)]

    def _next_steps(self, case: Case, entries: Sequence[Entry]) -> Iterator[TorchVersion]:
        """For each change that has unmeasured releases just before it, the one to try next."""
        known = {*self._matrix.releases, *case.timeline(CPU.name).releases, *self._sampler.of(case)}
        for before, entry in zip([None, *entries], entries, strict=False):
            below = max((version for version in known if version < entry.since), default=None)
            if below is None or entry.reported or entry.since.night:
                continue
            # New words for the same error are not worth an install.
            if before and replace(entry, since=before.since, message=before.message) == before:
                continue
            if gap := [v for v in self._between(below, entry.since) if self._is_new(case, v)]:
                # Nearly every change comes with an x.y.0, so that one saves the most installs.
                yield next((v for v in gap if v.release[2] == 0), gap[len(gap) // 2])

    def _is_new(self, case: Case, version: TorchVersion) -> bool:
        is_settled = version in self._unusable or version in self._tried[case.name]
        return not is_settled and applies(case, version) and version not in self._sampler.of(case)

    def _measure(self, wanted: Sequence[tuple[Case, TorchVersion]]) -> None:
        cases: dict[Target, list[Case]] = defaultdict(list)
        for case, version in sorted(wanted, key=lambda pair: pair[1]):
            if self._is_new(case, version):
                self._tried[case.name].add(version)
                cases[ReleaseTarget(version, CPU.name, self._matrix)].append(case)
        for target, error in self._sampler.measure_also(cases).items():
            self._unusable.add(parse_version(target.label))
            _note(f"torch {target.label} was not measured: {error}")

    def _between(self, low: TorchVersion, high: TorchVersion | None) -> list[TorchVersion]:
        """The unlisted patch releases there. The index is asked once for each gap of the matrix."""
        listed = self._matrix.listed()
        major, minor, _ = listed[-1].release
        found = []
        for start, end in pairwise([*listed, TorchVersion((major, minor + 1, 0))]):
            if low < end and (high is None or start < high):
                if start not in self._published:
                    self._published[start] = self._look_up(start, end)
                found += self._published[start]
        return [v for v in found if low < v and (high is None or v < high)]

    def _look_up(self, low: TorchVersion, high: TorchVersion) -> list[TorchVersion]:
        if not self._lookup_failed:
            try:
                return releases_between(low, high, self._matrix)
            except CannotRun as error:
                self._lookup_failed = True
                _note(f"boundaries may be inexact, since patch releases are unknown: {error}")
        return []


def also_measured(
    case: Case, measured: Collection[TorchVersion], start: TorchVersion
) -> tuple[TorchVersion, ...]:
    """The key's new value, for a CPU timeline that now begins at `start`."""
    matrix = case.matrix
    versions = sorted({*case.timeline(CPU.name).releases, *measured})
    patches = (v for v in versions if matrix.is_unlisted_patch(v) and applies(case, v))
    return tuple(version for version in patches if matrix.borders_on(version, start))


def _installed_patches(matrix: Matrix) -> list[TorchVersion]:
    stored = (each for each in Store().stored() if each.version and not each.is_prerelease)
    versions = {parse_version(each.version) for each in stored}
    return [
        v
        for v in versions
        if matrix.is_unlisted_patch(v) and ReleaseTarget(v, CPU.name, matrix).installed
    ]


def _note(text: str) -> None:
    print(printable(f"note: {text}"), file=sys.stderr)
