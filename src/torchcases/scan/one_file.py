"""The findings in one file, in a form that a worker process can send back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from torchcases.errors import FileError
from torchcases.scan.apis import short_name
from torchcases.scan.concerns import Concern
from torchcases.scan.matching import TriggerMatch, TriggerMatcher
from torchcases.scan.silencing import EVERY_CASE, read_comments
from torchcases.scan.sources import read_source
from torchcases.scan.statements import find_uses


class Place(NamedTuple):
    concern: int  # its position among the scanner's
    cell: int | None
    line: int
    api: str
    doubt: str
    is_evident: bool
    unseen: str


@dataclass
class FileResult:
    is_read: bool = False
    places: list[Place] = field(default_factory=list)
    silenced: int = 0
    problems: list[tuple[str, int | None]] = field(default_factory=list)  # each with its line
    bad_comments: list[tuple[str, str]] = field(default_factory=list)  # the place, and the problem


class FileScanner:
    def __init__(self, concerns: Sequence[Concern], device: str, cases: Collection[str]) -> None:
        self._concerns, self._cases = concerns, cases
        pairs = ((number, each) for number, c in enumerate(concerns) for each in c.triggers)
        self._matcher = TriggerMatcher(pairs, device)

    def scan(self, path: Path, ignored: set[str]) -> FileResult:
        try:
            source = read_source(path)
            matches = self._one_for_each_line(
                list(self._matcher.matches(find_uses(source.statements)))
            )
        except FileError as error:
            return FileResult(problems=[(error.problem, error.line)])
        except RecursionError:
            return FileResult(problems=[("is nested too deeply to follow. Exclude it.", None)])
        result = FileResult(True, problems=[(problem, None) for problem in source.problems])
        comments, result.bad_comments = read_comments(source, self._cases)
        for number, (use, doubt, is_evident, unseen) in matches:
            concern, (first, last) = self._concerns[number], use.lines
            names = ignored.union(*(each for n, each in comments.items() if first <= n <= last))
            if names & {EVERY_CASE, concern.name, concern.case.name}:
                result.silenced += 1
            else:
                cell, line = source.locate(use.line)
                api = short_name(use.api)
                doubt = ", and ".join(filter(None, [doubt, concern.doubt]))
                result.places.append(Place(number, cell, line, api, doubt, is_evident, unseen))
        return result

    def _one_for_each_line(
        self, matches: list[tuple[int, TriggerMatch]]
    ) -> list[tuple[int, TriggerMatch]]:
        """Several triggers or variants of one bug may match there, and the strongest is kept."""

        def weakness(pair: tuple[int, TriggerMatch]) -> tuple[bool, bool, bool, int]:
            concern, match = self._concerns[pair[0]], pair[1]
            return bool(match.doubt), not concern.is_silent, not match.is_evident, len(concern.name)

        kept: dict[tuple[str, str, str, int], tuple[int, TriggerMatch]] = {}
        for number, match in sorted(matches, key=weakness):
            concern = self._concerns[number]
            key = concern.case.name, concern.title, concern.change, match.use.line
            kept.setdefault(key, (number, match))
        return list(kept.values())
