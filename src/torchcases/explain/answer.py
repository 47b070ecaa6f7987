"""From a log to the cases and hints for the error that ended it."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchcases.explain.ending import is_error, last_errors
from torchcases.explain.hints import Hint, hints_for
from torchcases.explain.match import Match, Matcher


@dataclass(frozen=True)
class Answer:
    about: str  # the part of the log that was read
    matches: Sequence[Match] = ()
    hints: Sequence[Hint] = ()

    @property
    def hints_lead(self) -> bool:
        """A hint says more than a case that is only a guess."""
        return all(match.wording.is_wrapper for match in self.matches)


def answer_for(text: str, matcher: Matcher) -> Answer:
    errors = last_errors(text)
    for error in errors:
        matches, hints = matcher.find(error), hints_for(error)
        if all(match.passage.is_warning for match in matches) and is_error(error):
            matches = []  # a warning near an unknown error does not explain it
        if hints:
            # A hint's pattern is exact, so beside it only a case with the very words is kept.
            matches = [match for match in matches if not match.likeness.differing]
        if matches or hints:
            return Answer(error, matches, hints)
    return Answer(errors[0])
