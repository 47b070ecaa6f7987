"""Which part of a log tells of the error that ended the run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from torchcases.explain.passages import COLOUR, clean_line, split_lines
from torchcases.explain.patterns import TABLES, K, pattern, regex

_MAY_BE_ERROR = pattern("may_be_error")
_ERROR = pattern("error")
_OTHER_EXCEPTION = pattern("other_exception")
_LOGGED_ERROR = pattern("logged_error")
_FRAME = pattern("frame_anywhere")
_TRACEBACK = pattern("traceback")
_CHAIN = pattern("chain")
_AT_EXIT = pattern("at_exit")
_KILLED = pattern("killed")
_STOPPED = pattern("stopped")
_EFFECTS = {regex(effect): regex(cause) for effect, cause in TABLES["effects"].items()}


@dataclass(frozen=True)
class _ErrorLines:
    start: int  # the first line of its traceback
    line: int


@dataclass(frozen=True)
class LogEnd:
    """Parts of a log, each an error with its traceback, from the last to the first."""

    last: list[str]  # the error that ended the run, then those that it was chained to
    earlier: list[str]  # those that came shortly before, with nothing to say that they are related


def ending_of(text: str) -> LogEnd:
    """A text in which no line looks like an error is taken whole."""
    lines = split_lines(text)
    errors = _errors(lines)
    last = next(errors, None)
    # An error that was only logged counts if the run had gone on long after the last one raised.
    if logged := _last_logged(lines, last.line + K.FARTHEST_CAUSE if last else 0):
        return LogEnd(["\n".join(lines[logged.start :])], [])
    if last is None:
        return LogEnd([text], [])
    chain = [(last, len(lines))]
    unrelated: list[_ErrorLines] = []
    for earlier in islice(errors, K.MOST_ERRORS):
        later, end = chain[-1]
        if _follows_from(lines, later, end, earlier):
            chain[-1] = earlier, later.start
        elif _is_introduced_by(_CHAIN, lines, later):
            chain.append((earlier, later.start))
        else:
            unrelated = [earlier, *islice(errors, K.MOST_EARLIER - 1)]
            break
    texts = ["\n".join(lines[error.start : end]) for error, end in chain]
    return LogEnd(texts, _shortly_before(lines, chain[-1][0], unrelated))


def _shortly_before(
    lines: Sequence[str], last: _ErrorLines, errors: Sequence[_ErrorLines]
) -> list[str]:
    if _STOPPED.search(lines[last.line]):
        return []
    return [
        "\n".join(lines[error.start : later.start])
        for later, error in pairwise([last, *errors])
        if last.start - error.line <= K.SHORTLY_BEFORE
    ]


def is_error(text: str) -> bool:
    """Whether one of a `LogEnd`'s parts has an error in it, and not only warnings."""
    return next(_errors(split_lines(text)), None) is not None


def _follows_from(lines: Sequence[str], later: _ErrorLines, end: int, earlier: _ErrorLines) -> bool:
    if later.start - earlier.line > K.FARTHEST_CAUSE:
        return False
    if _is_introduced_by(_AT_EXIT, lines, later):
        return True
    # A process that was killed left no traceback, so whatever came before is another matter.
    if any(map(_KILLED.search, lines[later.line : min(end, later.line + K.FARTHEST_CAUSE)])):
        return False
    cause = " ".join(lines[earlier.line : earlier.line + 2])
    return any(
        effect.search(lines[later.line]) and its_cause.search(cause)
        for effect, its_cause in _EFFECTS.items()
    )


def _is_introduced_by(pattern: re.Pattern[str], lines: Sequence[str], error: _ErrorLines) -> bool:
    return any(map(pattern.search, lines[max(error.start - 3, 0) : error.start + 1]))


def _errors(lines: Sequence[str]) -> Iterator[_ErrorLines]:
    """From the last to the first."""
    for number in reversed(range(len(lines))):
        if _is_raised(lines, number):
            yield _ErrorLines(_start(lines, number), number)


def _is_raised(lines: Sequence[str], number: int) -> bool:
    """Behind a logger's prefix, only the line that ends a traceback counts: the run went on."""
    line = lines[number]
    may_be_error = bool(_MAY_BE_ERROR.search(line))
    if may_be_error and _ERROR.match(COLOUR.sub("", line)):
        return True
    above = lines[max(number - K.LONGEST_FRAME, 0) : number]
    if not above or not (may_be_error or "  " in above[-1]) or not _FRAME.search("\n".join(above)):
        return False
    is_under_frame = clean_line(above[-1]).startswith("  ")
    if not _is_error_line(line) and not (
        is_under_frame and _OTHER_EXCEPTION.match(clean_line(line))
    ):
        return False
    nearest = next(each for each in reversed(above) if _FRAME.search(each) or _is_error_line(each))
    return not _is_error_line(nearest)


def _is_error_line(line: str) -> bool:
    return bool(_ERROR.match(clean_line(line).lstrip()))


def _start(lines: Sequence[str], number: int) -> int:
    """Its traceback's heading; without one, the first of the frames just above it."""
    first = number
    for above in range(number - 1, max(number - K.LONGEST_TRACEBACK, -1), -1):
        if _TRACEBACK.search(lines[above]):
            return above
        if _LOGGED_ERROR.search(lines[above]) or _is_raised(lines, above):
            return first
        if _FRAME.search(lines[above]):
            first = above
    # In a short paste, all that stands before the error is a clue to it.
    return 0 if number < K.SHORT_PASTE else first


def _last_logged(lines: Sequence[str], first: int) -> _ErrorLines | None:
    logged = (n for n in reversed(range(first, len(lines))) if _LOGGED_ERROR.search(lines[n]))
    last = next(logged, None)
    if last is None:
        return None
    is_alone = last < K.SHORT_PASTE and next(logged, None) is None
    return _ErrorLines(0 if is_alone else last, last)
