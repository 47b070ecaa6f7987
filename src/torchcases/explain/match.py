"""From a pasted error to the cases that explain it, best first."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from torchcases.explain.likeness import Likeness, compare
from torchcases.explain.passages import Passage, passages
from torchcases.explain.patterns import TABLES, K, pattern, read_data, regex
from torchcases.explain.words import Word, is_dtype, split_name, weigh, words
from torchcases.model.case import Case


@dataclass(frozen=True)
class MatchRule:
    needs: str = ""
    unless: str = ""
    always: str = ""

    def rules_out(self, passage: Passage) -> bool:
        if self.unless and regex(self.unless).search(passage.text):
            return True
        return not any(regex(self.needs).search(text) for text in (passage.text, *passage.before))

    def settles(self, passage: Passage) -> bool:
        return bool(self.always and regex(self.always).search(passage.text.partition("\n")[0]))


@cache
def all_rules() -> dict[str, MatchRule]:
    """By the name of the case."""
    return {name: MatchRule(**keys) for name, keys in read_data("rules.toml").items()}


_WRAPPERS = {wrapper: regex(cause) for wrapper, cause in TABLES["wrappers"].items()}
HALF_PRECISION = pattern("half_precision")
_IN_EVERY_TRACEBACK = frozenset(split_name(" ".join(TABLES["lists"]["in_every_traceback"])))


@dataclass(frozen=True)
class Wording:
    """Something that torch says in a case, on some release and device."""

    case: Case
    type: str
    text: str
    is_warning: bool = False

    @property
    def is_wrapper(self) -> bool:
        return any(wrapper in self.text for wrapper in _WRAPPERS)


@dataclass(frozen=True)
class Match:
    wording: Wording
    passage: Passage
    likeness: Likeness
    score: float
    is_pointed_to: bool  # the paste has more of the case than its message

    @property
    def case(self) -> Case:
        return self.wording.case

    @property
    def quoted(self) -> str:
        """The line of the paste that matched."""
        line = self.passage.text.split("\n")[self.likeness.line]
        headed = self.passage.type and not self.likeness.line
        return f"{self.passage.type}: {line}" if headed else line


class Matcher:
    def __init__(self, cases: Sequence[Case]) -> None:
        self.cases = {case.name: case for case in cases}
        self.wordings: dict[str, list[Wording]] = defaultdict(list)
        for case in cases:
            for wording in _wordings(case):
                self.wordings[wording.text].append(wording)
        self._words = {text: words(text) for text in self.wordings}
        self._weights = {text: sum(w.weight for w in some) for text, some in self._words.items()}
        self._index: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for text, some in self._words.items():
            for word in some:
                self._index[word.key].append((text, word.weight))
        spelt = re.findall("[a-z]+", " ".join(self.wordings).lower())
        self.vocabulary = {word for word in spelt if weigh(word) > 0.5 and len(word) > 2}

    def find(self, text: str) -> list[Match]:
        best: dict[str, Match] = {}
        guesses: dict[str, Match] = {}
        for passage in passages(text, self.vocabulary):
            found = []
            for match in self._in_passage(passage):
                if not match.wording.is_wrapper:
                    found.append(match)
                elif _is_all_that_is_said(match, text):
                    guesses[match.case.name] = match
            for match in found:
                if match.score >= max(other.score for other in found) - K.MARGIN:
                    known = best.setdefault(match.case.name, match)
                    best[match.case.name] = max(match, known, key=lambda each: each.score)
        return sorted((best or guesses).values(), key=_rank)

    def _in_passage(self, passage: Passage) -> Iterator[Match]:
        theirs, nearness = words(passage.text), _nearness(passage)
        for text in self._candidates(theirs):
            likeness = compare(self._words[text], theirs)
            # What starts on a later line of a passage with no heading has a passage of its own.
            if likeness is None or (likeness.line and not passage.type):
                continue
            for wording in self.wordings[text]:
                if match := self._weigh(wording, passage, likeness, nearness):
                    yield match

    def _weigh(
        self, wording: Wording, passage: Passage, likeness: Likeness, nearness: dict[str, float]
    ) -> Match | None:
        rule = (
            MatchRule() if wording.is_wrapper else all_rules().get(wording.case.name, MatchRule())
        )
        if rule.rules_out(passage):
            return None
        settled = rule.settles(passage)
        if settled:
            likeness = replace(likeness, differing=0.0)
        elif not _is_close_enough(wording, likeness, passage):
            return None
        clues = self._clues(wording, nearness)
        if not settled and clues < K.CORROBORATED and _could_be_anyones(wording, likeness, passage):
            return None
        score = likeness.score + 0.3 * clues + prior(wording.case)
        is_pointed_to = bool(rule.needs) or clues >= K.CORROBORATED
        if rule.needs:
            score += K.RULE_BONUS
        if wording.text in passage.text:
            score += 0.005  # so that the very release is named
        if passage.type and not _is_same_kind(wording, passage):
            score -= 0.05 if wording.is_warning else 0.02
        return Match(wording, passage, likeness, score, is_pointed_to)

    def _candidates(self, theirs: Sequence[Word]) -> list[str]:
        """The wordings that share enough words to be worth aligning.

        What a wording lacks counts too, or many long ones would crowd out a short and exact one.
        """
        shared: dict[str, float] = defaultdict(float)
        for key in {word.key for word in theirs if word.line < 2}:
            for text, weight in self._index.get(key, ()):
                shared[text] += weight
        fit = {text: weight**2 / self._weights[text] for text, weight in shared.items() if weight}
        return sorted(fit, key=lambda text: (-round(fit[text], 6), text))[:25]

    def _clues(self, wording: Wording, nearness: dict[str, float]) -> float:
        """From 0 to 1: how far the names around the message point to this case and no other."""
        names, spread = self.names[wording.case.name], self._spread
        counted = {word.key for word in self._words[wording.text] if word.weight > 0.5}
        total = sum(
            nearness[word] * names[word] * math.log((len(self.names) + 20) / spread[word])
            for word in sorted(nearness.keys() & names.keys() - counted)
        )
        return total / (total + 8)

    @cached_property
    def names(self) -> dict[str, dict[str, float]]:
        cases = {each.case.name: each.case for group in self.wordings.values() for each in group}
        return {name: _names(case) for name, case in cases.items()}

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(word for names in self.names.values() for word in names)


def _wordings(case: Case) -> list[Wording]:
    found = {}
    for entries in case.timelines.values():
        for entry in entries:
            found[entry.type, entry.message] = Wording(case, entry.type, entry.message)
            found["", entry.warns] = Wording(case, "", entry.warns, True)
    recorded = [wording for wording in found.values() if wording.text]
    return recorded + [Wording(case, "", text) for text in case.wordings]


def _is_all_that_is_said(match: Match, text: str) -> bool:
    """Whether the paste has the wrapper word for word, without the error that it wraps."""
    return not match.likeness.differing and not any(
        wrapper in match.wording.text and cause.search(text) for wrapper, cause in _WRAPPERS.items()
    )


def _is_same_kind(wording: Wording, passage: Passage) -> bool:
    return passage.is_warning if wording.is_warning else _is_same_type(wording, passage)


def _is_same_type(wording: Wording, passage: Passage) -> bool:
    return wording.type.rpartition(".")[2] == passage.type


def _is_close_enough(wording: Wording, likeness: Likeness, passage: Passage) -> bool:
    if likeness.half_precision and not HALF_PRECISION.search(wording.case.source("repro")):
        return False  # the same words as for float64, but another cause and another fix
    untyped = not (wording.type or wording.is_warning)
    exact = not likeness.differing and (untyped or _is_same_type(wording, passage))
    return likeness.convincing or exact


def _could_be_anyones(wording: Wording, likeness: Likeness, passage: Passage) -> bool:
    """A very short message; or, before torch is blamed, a short one with other numbers."""
    short = not likeness.convincing and "torch" not in passage.text.partition("\n")[0]
    other_numbers = likeness.shared < 6 and not all(likeness.same_numbers)
    return short or (other_numbers and wording.case.kind == "framework-bug")


def prior(case: Case) -> float:
    """Most errors that people paste are their own, and ones that today's torch still gives."""
    current = any(entries[-1].outcomes != ("ok",) for entries in case.timelines.values())
    return 0.07 * (case.kind == "user-error") + 0.03 * current


def _nearness(passage: Passage) -> dict[str, float]:
    """The message's own words count most, above all those that it repeats."""
    said = Counter(split_name(passage.text))
    nearness = {word: 1 + math.log2(min(times, 8)) for word, times in said.items()}
    for distance, line in enumerate(passage.before):
        for word in set(split_name(line)) - _IN_EVERY_TRACEBACK:
            nearness.setdefault(word, 0.85**distance)
    return nearness


def _names(case: Case) -> dict[str, float]:
    """The words of a case, each by how much it says of the case."""
    lines = [entry.at for entries in case.timelines.values() for entry in entries]
    texts = (case.source("repro"), 0.25), (" ".join([case.title, *lines]), 0.5), (case.name, 1.0)
    return {
        word: weight
        for text, weight in texts
        for word in split_name(text)
        if len(word) > 2 and weigh(word) == 1 and not is_dtype(word)
    }


def _rank(match: Match) -> tuple[bool, float, int, str]:
    """Errors before warnings, since they stopped the program."""
    return match.passage.is_warning, -round(match.score, 6), -match.passage.number, match.case.name
