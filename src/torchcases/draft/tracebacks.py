"""The code that a traceback quotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

FRAME = re.compile(r"\s*File \S.*(, line \d+|:\d+)|.{0,80}Traceback \(most recent call last\)")
_NUMBERED = re.compile(r"\s*(?P<arrow>(?:[-\u2013\u2014]+>|\u2192) *)?(?P<number>\d{1,6})(?: |$)")
_ADVICE = re.compile(r"fall back to eager by setting:$")
_LIBRARY = re.compile(r"(site|dist)-packages|[\\/]lib[\\/]|[\\/]torch[\\/]", re.I)


@dataclass(frozen=True)
class Listing:
    """Numbered lines, as a notebook shows around the one that failed."""

    code: dict[int, str]  # by the line of the post
    arrow: int | None
    is_library: bool


def listings(lines: Sequence[str]) -> Iterator[Listing]:
    code: dict[int, str] = {}
    arrow, count, heading = None, 0, ""
    for position, line in enumerate([*lines, "end"]):
        found = _NUMBERED.match(line)
        if code and line.strip() and not (found and int(found["number"]) > count):
            if arrow is not None or sum(map(bool, code.values())) >= 3:
                yield Listing(code, arrow, bool(_LIBRARY.search(heading)))
            code, arrow = {}, None
        if found:
            code[position], count = line[found.end() :].rstrip(), int(found["number"])
            arrow = position if found["arrow"] else arrow
        elif line.strip() and line.strip() != "(...)":
            heading = line


def quoted_lines(lines: Sequence[str]) -> set[int]:
    """The lines of frames, and the code that an error advises. Neither is the post's program."""
    found: set[int] = set()
    first_places: dict[str, int] = {}
    margin = None  # of the heading, under which further lines are indented
    for position, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        first_places.setdefault(line.strip(), position)
        if FRAME.match(line[:2000]) or _ADVICE.search(line[:2000]):
            # The line below is taken even without indentation, which a forum may have removed.
            found.update((position, position + 1))
            margin = indent
            # A traceback that was copied from midway opens with a line of the program above it.
            stands_alone = position > 1 and not lines[position - 2] and "Traceback" not in line
            if stands_alone and first_places[lines[position - 1].strip()] < position - 1:
                found.add(position - 1)
        elif margin is not None and line.strip() and indent > margin:
            found.add(position)
        else:
            margin = None
    return found


def failing_statement(lines: Sequence[str]) -> str:
    """The user's last statement that names torch; else the innermost one."""
    frames = [
        (listing.arrow, listing.is_library, listing.code[listing.arrow])
        for listing in listings(lines)
        if listing.arrow is not None
    ]
    for position, (line, below) in enumerate(pairwise(lines)):
        is_frame = re.match(r'\W*File (?!"<stdin>")\S.*, line \d+', line[:2000])
        if is_frame and not (FRAME.match(below) or _NUMBERED.match(below)):
            frames.append((position, bool(_LIBRARY.search(line)), below))
    own = [frame for frame in frames if not frame[1] and "torch" in frame[2]]
    return max(own or frames)[2].strip() if frames else ""
