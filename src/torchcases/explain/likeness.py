"""Whether a passage holds a recorded wording, allowing for what varies between two reports."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from torchcases.explain.patterns import K
from torchcases.explain.words import Word

_FLOATS = {"float16", "bfloat16", "float32", "float64"}

Pairs = list[tuple[int, int]]


@dataclass(frozen=True)
class Likeness:
    shared: float  # the weight of the words in common
    differing: float
    same_dtypes: float  # from 0 to 1
    same_numbers: tuple[bool, ...]
    line: int  # of the passage, where the wording starts
    half_precision: bool  # the passage tells of a clash of floats, and one of them has 16 bits
    opens_alike: bool  # both start with the same long clause

    @property
    def convincing(self) -> bool:
        allowed = K.TOLERANCE * (self.shared - K.CHANCE)
        return self.opens_alike or (self.shared > K.LEAST and self.differing <= allowed)

    @property
    def score(self) -> float:
        wording = self.shared / (self.shared + self.differing + 0.3)
        return wording - 0.2 * (1 - self.same_dtypes) + 0.02 * min(sum(self.same_numbers), 2)


def compare(wording: Sequence[Word], passage: Sequence[Word]) -> Likeness | None:
    pairs = _align(wording, passage)
    if not pairs:
        return None
    matched = [(wording[i], passage[j]) for i, j in pairs]
    dtypes = [(ours.value, theirs.value) for ours, theirs in matched if ours.key == K.DTYPE]
    (first, start), (last, end) = pairs[0], pairs[-1]
    if _is_other_clash(wording, passage[start : end + 2], dtypes):
        return None
    shared = _weight(ours for ours, _ in matched)
    dropped = _weight(wording[first : last + 1]) - shared
    added = _weight(passage[start : end + 1]) - _weight(theirs for _, theirs in matched)
    differing = dropped + 0.6 * added
    differing += _head(wording, first, passage, start) + _tail(wording, last, passage, end)
    differing += 0.75 * sum(_family(ours) != _family(theirs) for ours, theirs in dtypes)
    same_numbers = tuple(a.value == b.value for a, b in matched if a.key == K.NUMBER)
    line = passage[start].line
    named = {word.value for word in passage if word.key == K.DTYPE and word.line == line}
    half = len(named) > 1 and named <= _FLOATS and bool(named & {"float16", "bfloat16"})
    alike = _opens_alike(wording, passage)
    return Likeness(shared, round(differing, 6), _agree(dtypes), same_numbers, line, half, alike)


def _opens_alike(wording: Sequence[Word], passage: Sequence[Word]) -> bool:
    """A clause with a dtype does not count, since other dtypes mean another cause."""
    end = next((i for i, word in enumerate(wording) if i and word.opens), len(wording))
    keys = [word.key for word in wording[:end]]
    is_same = keys == [word.key for word in passage[:end]]
    return is_same and K.DTYPE not in keys and _weight(wording[:end]) >= K.WHOLE_CLAUSE


def _is_other_clash(
    wording: Sequence[Word], theirs: Sequence[Word], dtypes: Sequence[tuple[str, str]]
) -> bool:
    """torch tells of a clash of devices in almost the words of a clash of dtypes."""
    ours = {word.key for word in wording}
    if "type" in ours and "device" in {word.key for word in theirs} - ours:
        return True
    return len(dtypes) == 2 and (dtypes[0][0] == dtypes[1][0]) != (dtypes[0][1] == dtypes[1][1])


def _align(wording: Sequence[Word], passage: Sequence[Word]) -> Pairs:
    """The heaviest run of matching words that lie close together."""
    keys = [word.key for word in wording], [word.key for word in passage]
    runs: list[Pairs] = []
    for i, j, size in SequenceMatcher(None, *keys, autojunk=False).get_matching_blocks()[:-1]:
        if not runs or j - runs[-1][-1][1] > K.LONGEST_GAP:
            runs.append([])
        runs[-1] += [(i + step, j + step) for step in range(size)]
    run = max(runs, key=lambda run: _weight(wording[i] for i, _ in run), default=[])
    # A stray word in common, far from the rest, is chance and would count all between against us.
    for edge, inner in ((0, 1), (-1, -2)):
        while len(run) > 1 and abs(run[edge][1] - run[inner][1]) > 3:
            del run[edge]
    return run


def _head(wording: Sequence[Word], first: int, passage: Sequence[Word], start: int) -> float:
    """A clause may be added or dropped in front, but `list index` is not `index`."""
    clause = next(j for j in range(start, -1, -1) if passage[j].opens or not j)
    lead = min(_weight(passage[clause:start]), 1.0)
    dropped = _weight(wording[:first])
    if lead:
        return max(lead, dropped) + 0.5 * min(lead, dropped)
    return dropped * (0.3 if wording[first].opens else 0.7)


def _tail(wording: Sequence[Word], last: int, passage: Sequence[Word], end: int) -> float:
    """A message that is cut short differs less than one that goes on in other words."""
    missing = wording[last + 1 :]
    rest = [word for word in passage[end + 1 :] if word.line == passage[end].line]
    if not missing:
        return 0.0
    if missing[0].opens == K.SENTENCE:  # advice follows, and it changes more than the complaint
        return min(0.15 * _weight(missing), 0.6)
    if not rest or (len(rest) == 1 and missing[0].key.startswith(rest[0].key)):
        return 0.15 * _weight(missing)
    return _weight(missing) * (0.4 if missing[0].opens or rest[0].opens else 1.0)


def _agree(dtypes: Sequence[tuple[str, str]]) -> float:
    if all(ours == theirs for ours, theirs in dtypes):
        return 1.0
    if sorted(ours for ours, _ in dtypes) == sorted(theirs for _, theirs in dtypes):
        return 0.85  # releases and devices disagree on which of the two was expected
    marks = [1 if a == b else 0.5 if _family(a) == _family(b) else 0 for a, b in dtypes]
    return sum(marks) / len(marks)


def _family(dtype: str) -> str:
    return next((name for name in ("float", "complex") if name in dtype), "integer")


def _weight(some: Iterable[Word]) -> float:
    return sum(word.weight for word in some)
