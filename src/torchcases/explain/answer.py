"""From a log to the answer for the error that ended it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from torchcases.explain.causes import Diagnosis, diagnose
from torchcases.explain.ending import ending_of, is_error
from torchcases.explain.hints import Hint, hints_for
from torchcases.explain.match import Match, Matcher
from torchcases.explain.names import MissingName, missing_name
from torchcases.explain.patterns import SENTENCES, K
from torchcases.explain.reading import LibraryFrame, read_error, version_in
from torchcases.explain.verdicts import case_verdict


@dataclass(frozen=True)
class Answer:
    about: str  # the part of the log that was read
    torch: str = ""  # the user's version, if it is known
    library: LibraryFrame | None = None
    missing: MissingName | None = None
    diagnosis: Diagnosis | None = None
    matches: Sequence[Match] = ()
    hints: Sequence[Hint] = ()
    is_earlier: bool = False  # the last error is unknown, and this is about one before it

    @property
    def is_found(self) -> bool:
        return bool(self.missing or self.diagnosis or self.matches or self.hints)

    @property
    def notes(self) -> list[str]:
        """What to say before all else."""
        notes = [SENTENCES["earlier"]] if self.is_earlier else []
        if self.library:
            sentences = [SENTENCES["library"]]
            if not self.hints:  # a hint is about the machine, or has its own advice on versions
                sentences.append(SENTENCES["library_advice"])
            notes.append(" ".join(sentences).format_map(vars(self.library)))
        return notes

    @property
    def in_full(self) -> list[Match]:
        """The matches that are neither guesses nor among the causes of the diagnosis."""
        return [
            match
            for match in self.matches
            if not match.wording.is_wrapper and not _is_a_cause(match, self.diagnosis)
        ]

    @property
    def guesses(self) -> list[Match]:
        """The cases of a line that wraps many errors, where the paste has nothing better."""
        return [match for match in self.matches if match.wording.is_wrapper]

    @property
    def tells_a_cause(self) -> bool:
        hints = [hint for hint in self.hints if not hint.wraps]
        return bool(self.missing or self.diagnosis or self.in_full or hints)


def answer_for(text: str, matcher: Matcher, torch: str = "") -> Answer:
    """`torch` is a version such as 2.4.1. Without it, the text is searched for one."""
    torch = torch or version_in(text)
    ending = ending_of(text)
    unknown = []
    for error in ending.last:
        answer = _answer_one(error, matcher, torch)
        if answer.is_found:
            return answer
        unknown.append(answer)
    for error in ending.earlier:
        answer = _answer_one(error, matcher, torch)
        if answer.tells_a_cause:
            return replace(answer, is_earlier=True)
    return unknown[0]


def _answer_one(error: str, matcher: Matcher, torch: str) -> Answer:
    pasted = read_error(error)
    missing = missing_name(pasted)
    diagnosis = None if missing else diagnose(pasted, matcher.cases, torch)
    # That hint guesses at what the table of names knows.
    hints = [hint for hint in hints_for(pasted) if not (missing and hint.id == "other-release")]
    matches = matcher.find(error)
    if all(match.passage.is_warning for match in matches) and is_error(error):
        matches = []  # a warning near an unknown error does not explain it
    is_known = bool(missing or diagnosis or hints)
    if diagnosis:
        matches = _beside_diagnosis(matches, diagnosis)
    elif is_known:
        # A pattern is exact, so beside it only a case with the very words is kept.
        matches = [match for match in matches if not match.likeness.differing]
    matches = [
        match
        for match in matches
        if _is_a_cause(match, diagnosis) or not _is_unlikely_bug(match, matches, is_known)
    ]
    matches.sort(key=lambda match: _works_on(match, torch))
    return Answer(error, torch, pasted.library, missing, diagnosis, matches, hints)


def _beside_diagnosis(matches: Sequence[Match], diagnosis: Diagnosis) -> list[Match]:
    """Its own cases, first those that fit; and others that have the very words and are no guess."""
    fits = {line.case: line.fits for line in diagnosis.lines}
    own = {cause.case for cause in diagnosis.error.causes}

    def is_kept(match: Match) -> bool:
        if match.wording.is_wrapper or match.passage.is_warning:
            return False
        return match.case.name in fits if match.case.name in own else not match.likeness.differing

    return sorted(filter(is_kept, matches), key=lambda match: not fits.get(match.case.name))


def _is_a_cause(match: Match, diagnosis: Diagnosis | None) -> bool:
    return diagnosis is not None and diagnosis.covers(match.case.name)


def _is_unlikely_bug(match: Match, matches: Sequence[Match], is_known: bool) -> bool:
    """A bug of torch to which nothing points, for a message that has other causes."""
    if match.case.kind != "framework-bug" or match.is_pointed_to:
        return False
    return is_known or any(
        other.case.kind == "user-error"
        and other.likeness.differing <= match.likeness.differing + K.AS_CLOSE
        for other in matches
    )


def _works_on(match: Match, torch: str) -> bool:
    verdict = case_verdict(match.case)
    return verdict is not None and verdict.state_on(torch) == "works"
