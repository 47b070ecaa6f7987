"""The scan of one file: the places where it meets a problem."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from torchcases.errors import FileError
from torchcases.scan.apis import short_name
from torchcases.scan.concerns import Concern, KnownProblem, Query
from torchcases.scan.features import are_met
from torchcases.scan.removed import RemovalFinder
from torchcases.scan.silencing import EVERY_CASE, read_comments
from torchcases.scan.sources import read_source
from torchcases.scan.statements import Usage, find_uses
from torchcases.scan.triggers import TriggerMatch, TriggerMatcher
from torchcases.surface.removals import Removal
from torchcases.surface.table import surface

ProblemId = int | Removal  # a concern's position among the scanner's, which is cheap to send
_Match = tuple[ProblemId, TriggerMatch]
_OF_A_DEVICE = ("torch.cuda.", "torch.cpu.")  # such a spelling is shown as it is


class FileTask(NamedTuple):
    path: Path
    ignored: Collection[str] = ()  # cases
    unused: Collection[str] = ()  # features


@dataclass(frozen=True, slots=True)
class Place:
    cell: int | None
    line: int
    api: str
    doubt: str  # what would have to hold as well
    is_evident: bool  # the call and its arguments are seen to match
    unseen: str  # what arguments that are set elsewhere would have to be, if `doubt` omits it
    is_rare: bool  # what `doubt` says is seldom so
    breaks: bool  # it worked, and raises an error after the move
    is_at_import: bool


@dataclass
class FileResult:
    is_read: bool = False
    places: list[tuple[ProblemId, Place]] = field(default_factory=list)
    silenced: int = 0
    ruled_out: int = 0  # by what the project does not use
    passed_over: int = 0
    problems: list[tuple[str, int | None]] = field(default_factory=list)  # each with its line
    bad_comments: list[tuple[str, str]] = field(default_factory=list)  # the place, and the problem


class FileScanner:
    def __init__(self, concerns: Sequence[Concern], query: Query, cases: Collection[str]) -> None:
        self._concerns, self._query, self._cases = concerns, query, cases
        pairs = ((number, each) for number, c in enumerate(concerns) for each in c.triggers)
        self._matcher = TriggerMatcher(pairs, query.device)
        old, new = (surface().stand_in(side.listed) for side in (query.old, query.sides[-1]))
        self._removals = RemovalFinder(old, new, concerns) if old and new and query.new else None

    def problem(self, key: ProblemId) -> KnownProblem:
        if isinstance(key, int):
            return self._concerns[key]
        assert self._removals is not None
        return self._removals.problem(key)

    def scan(self, task: FileTask) -> FileResult:
        try:
            source = read_source(task.path)
            matches = list(self._matches(find_uses(source.statements)))
        except FileError as error:
            return FileResult(problems=[(error.problem, error.line)])
        except RecursionError:
            return FileResult(problems=[("is nested too deeply to follow. Exclude it.", None)])
        result = FileResult(True, problems=[(problem, None) for problem in source.problems])
        result.passed_over = source.passed_over
        comments, result.bad_comments = read_comments(source, self._cases)
        # Where the code shows a bug beyond doubt, that outweighs what the project says of itself.
        met = [(k, m) for k, m in matches if not m.doubt or are_met(m.needs, task.unused)]
        kept = self._one_for_each_line(met)
        result.ruled_out = len(self._one_for_each_line(matches)) - len(kept)
        for key, match in kept:
            first, last = match.use.lines
            names = {name for n, each in comments.items() if first <= n <= last for name in each}
            if {EVERY_CASE, *self.problem(key).silenced_by}.isdisjoint({*task.ignored, *names}):
                result.places.append((key, self._place(key, match, source.locate(match.use.line))))
            else:
                result.silenced += 1
        return result

    def _matches(self, usage: Usage) -> Iterator[_Match]:
        removed = list(self._removals.find(usage)) if self._removals else []
        for each in removed:
            match = TriggerMatch(each.use, each.doubt, each.use.is_sure, "", each.is_rare)
            yield from self._if_reached(each.removal, match, each.errors)
        told = {(self.problem(each.removal), each.use) for each in removed}
        for number, match in self._matcher.matches(usage):
            concern = self._concerns[number]
            is_gone = self._removals is not None and self._removals.is_gone(match.use)
            if not is_gone and (concern, match.use) not in told:
                match = match._replace(doubt=_both(match.doubt, concern.doubt))
                yield from self._if_reached(
                    number, match, (concern.error,) if concern.error else ()
                )

    def _if_reached(
        self, key: ProblemId, match: TriggerMatch, errors: Collection[str]
    ) -> Iterator[_Match]:
        release, around = self._query.sides[-1].listed, match.use.around
        if not around.rules_out(release, errors):
            yield key, match._replace(doubt=match.doubt or around.doubt(release, errors))

    def _one_for_each_line(self, matches: list[_Match]) -> list[_Match]:
        """Several triggers or variants of one bug may match there, and the strongest is kept."""

        def weakness(pair: _Match) -> tuple[int, ...]:
            problem, match = self.problem(pair[0]), pair[1]
            variant = problem.variant.name if problem.variant else ""
            rank = problem.is_relief, bool(match.doubt), match.is_rare, not problem.is_silent
            return *rank, bool(variant), not match.is_evident, len(variant)

        kept: dict[tuple[object, ...], _Match] = {}
        for key, match in sorted(matches, key=weakness):
            kept.setdefault((self.problem(key).bug[:2], match.use.line), (key, match))
        return list(kept.values())

    def _place(self, key: ProblemId, match: TriggerMatch, where: tuple[int | None, int]) -> Place:
        use = match.use
        if isinstance(key, Removal):
            api, breaks = short_name(key.path), True
        else:
            api = short_name(use.written if use.written.startswith(_OF_A_DEVICE) else use.api)
            breaks = bool(self._query.new and self._concerns[key].error)
        return Place(
            *where,
            api=api,
            doubt=match.doubt,
            is_evident=match.is_evident,
            unseen=match.unseen,
            is_rare=match.is_rare,
            breaks=breaks and not self.problem(key).is_relief,
            is_at_import=use.around.is_at_import,
        )


def _both(*doubts: str) -> str:
    return ", and ".join(filter(None, doubts))
