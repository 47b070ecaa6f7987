"""What a script printed on a build, which parts of it vary there, and how two builds differ."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import islice, product, zip_longest

from torchcases.printout.tokens import (
    Tolerance,
    has_one_of,
    lines_of,
    tokens_of,
    without_incidentals,
    words_of,
)
from torchcases.util.text import count

_WHOLE_LINE = -1
_ALIGNED_LINES = 300  # aligning takes quadratic time
_SHOWN_LINES = 5
_SHOWN_WIDTH = 120


@dataclass
class _Varying:
    """The places that have differed between runs on one build."""

    tokens: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # by line
    from_line: int = sys.maxsize  # all lines from this one on

    def update(self, other: "_Varying") -> None:
        for line, tokens in other.tokens.items():
            self.tokens[line] |= tokens
        self.from_line = min(self.from_line, other.from_line)


@dataclass(frozen=True)
class Difference:
    """A line as two printouts have it. One that was added or removed is empty on a side."""

    line: int  # in the first printout
    before: str
    after: str
    token: int = 0  # the first that differs

    def describe(self) -> list[str]:
        sides = (("-", self.before), ("+", self.after))
        return [f"{sign} {_excerpt(text, self.token)}" for sign, text in sides if text]


class Printout:
    """The standard output of one script, over all its runs on one build."""

    def __init__(self, text: str, tolerance: Tolerance, versions: frozenset[str]) -> None:
        """`versions` are those of the build's torch, Python and packages."""
        self._first_text = text
        text, self.incidentals = without_incidentals(text)
        self.versions = versions
        if has_one_of(versions, text):
            self.incidentals.append("version")
        self.lines = lines_of(text)
        self.varying = _Varying()
        self.example: Difference | None = None  # of how two runs differed
        self.runs = 1
        self.runs_without_news = 0  # the latest runs, which showed no further place to vary
        self._other_forms: dict[int, set[str]] = defaultdict(set)  # of a line, in later runs
        self._tolerance = tolerance

    def add_run(self, text: str) -> None:
        self.runs += 1
        self.runs_without_news += 1
        if text == self._first_text:
            return
        lines = lines_of(without_incidentals(text)[0])
        pairs = zip_longest(self.lines, lines, fillvalue="")
        for number, (first, again) in enumerate(pairs):
            if first == again or number >= self.varying.from_line:
                continue
            known = self.varying.tokens.get(number, set())
            tokens = _differing_tokens(first, again, self._tolerance, known)
            if not self.example or (tokens and not self.varying.tokens):
                self.example = Difference(number, first, again, min(tokens, default=0))
            if _token_count(first) == _token_count(again):
                self._other_forms[number].add(again)
            if not tokens:
                continue
            self.runs_without_news = 0
            if len(lines) != len(self.lines):
                self.varying.from_line = number
            elif _token_count(first) != _token_count(again):
                self.varying.tokens[number].add(_WHOLE_LINE)
            else:
                self.varying.tokens[number].update(tokens)

    def distrust(self) -> None:
        """Compare none of it."""
        self.varying.from_line = 0

    def forms_of(self, line: int) -> list[str]:
        """That line as each run printed it."""
        return [self.lines[line], *sorted(self._other_forms.get(line, ()))]

    def describe_variation(self) -> list[str]:
        """How two runs differed, and how much is lost to that."""
        lines = self.example.describe() if self.example else []
        if (kept := self.varying.from_line) < sys.maxsize:
            what = f"all after the first {count(kept, 'line')}" if kept else "all of the output"
            lines.append(f"It varies in length or in too many places, so {what} is left out.")
        return lines


class Comparer:
    """Compares the printouts of one script, but for the places that vary on any of its builds."""

    def __init__(self, printouts: Iterable[Printout], tolerance: Tolerance) -> None:
        versions: set[str] = set()
        # By the number of lines, since a place is the same one only among printouts of one length.
        self._varying: dict[int, _Varying] = defaultdict(_Varying)
        for printout in printouts:
            self._varying[len(printout.lines)].update(printout.varying)
            versions |= printout.versions
        self._tolerance = replace(tolerance, versions=frozenset(versions))

    def differences(self, before: Printout, after: Printout) -> list[Difference]:
        varying_before, varying_after = (self._varying[len(p.lines)] for p in (before, after))
        end = min(varying_before.from_line, varying_after.from_line)
        old, new = before.lines[:end], after.lines[:end]

        def compare(pairs: Iterable[tuple[int | None, int | None]]) -> Iterator[Difference]:
            line = 0
            for i, j in pairs:
                line = line if i is None else i
                if i is None or j is None:
                    yield Difference(line, "" if i is None else old[i], "" if j is None else new[j])
                elif old[i] != new[j]:
                    known = {*varying_before.tokens.get(i, ()), *varying_after.tokens.get(j, ())}
                    if tokens := self._always_differing(before, i, after, j, known):
                        yield Difference(i, old[i], new[j], min(tokens))

        shared = min(len(old), len(new))
        by_position = compare((line, line) for line in range(shared))
        if len(old) == len(new):
            return list(by_position)
        start = next((difference.line for difference in by_position), shared)
        return list(compare(_aligned(old, new, start)))

    def _always_differing(
        self, before: Printout, i: int, after: Printout, j: int, ignored: set[int]
    ) -> set[int]:
        """The tokens that differ between each run on one build and each run on the other.

        Noise that stays within the tolerance on each build can still put two runs beyond it.
        """
        found: set[int] | None = None
        for one, other in product(before.forms_of(i), after.forms_of(j)):
            tokens = set(_differing_tokens(one, other, self._tolerance, ignored))
            found = tokens if found is None else found & tokens
            if not found:
                break
        return found or set()


def describe_differences(differences: Sequence[Difference]) -> list[str]:
    lines = [line for each in differences[:_SHOWN_LINES] for line in each.describe()]
    if len(differences) > _SHOWN_LINES:
        lines.append(f"and at least {count(len(differences) - _SHOWN_LINES, 'more line')}")
    return lines


def _token_count(line: str) -> int:
    return sum(1 for _ in tokens_of(line))


def _differing_tokens(one: str, other: str, tolerance: Tolerance, ignored: set[int]) -> list[int]:
    if _WHOLE_LINE in ignored:
        return []
    pairs = enumerate(zip_longest(tokens_of(one), tokens_of(other)))
    return [
        index
        for index, (first, second) in pairs
        if index not in ignored and not (first and second and tolerance.accepts(first, second))
    ]


def _aligned(
    old: Sequence[str], new: Sequence[str], start: int
) -> Iterator[tuple[int | None, int | None]]:
    """The numbers of the lines that belong together, in a stretch that begins at `start`."""
    words = ([words_of(line) for line in lines[start:][:_ALIGNED_LINES]] for lines in (old, new))
    blocks = SequenceMatcher(None, next(words), next(words), autojunk=False).get_opcodes()
    if len(blocks) > 1 and max(len(old), len(new)) > start + _ALIGNED_LINES:
        blocks.pop()  # the cut may have parted the lines of the last block from their partners
    for _, i, i_end, j, j_end in blocks:
        yield from zip_longest(range(start + i, start + i_end), range(start + j, start + j_end))


def _excerpt(line: str, token: int) -> str:
    """The part of a long line around that token."""
    if len(line) <= _SHOWN_WIDTH:
        return line
    middle = next((each.start() for each in islice(tokens_of(line), token, None)), len(line))
    start = max(0, middle - _SHOWN_WIDTH // 2)
    end = start + _SHOWN_WIDTH
    return ("..." if start else "") + line[start:end] + ("..." if end < len(line) else "")


def varying_note(versions: Iterable[str]) -> str:
    return (
        f"The output differs between two runs on one build ({', '.join(versions)}). "
        "No release is blamed for what varies:"
    )


def ignored_note(kinds: Iterable[str]) -> str:
    listed = ", ".join(dict.fromkeys(kinds))
    return f"Not compared, since it differs between runs or builds anyway: {listed}."


def quoted(lines: Sequence[str], indent: str = "  ") -> list[str]:
    return [indent + line for line in lines]
