"""Finding the few places in a paste or a long log that could be a known message."""

import html
import re
import string
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from torchcases.explain.patterns import TABLES, K, pattern, regex

_LETTERS = string.ascii_letters.encode() + b"\n"
_ONLY_WORDS = bytes(byte if byte in _LETTERS else 32 for byte in range(256)).lower()
_CHARACTERS = str.maketrans(TABLES["characters"])
COLOUR = pattern("colour")
_PREFIX = regex(rf"(?:\s*(?:{pattern('prefix').pattern}))*")
_HEADING = pattern("heading")
_FRAME = pattern("frame")
_LISTING = pattern("listing")
_RAISING = pattern("raising")
_WINDOWS_PATH = pattern("windows_path")


@dataclass(frozen=True)
class Passage:
    number: int  # where it stands among the lines of the paste
    type: str  # the exception or warning that heads it, if any
    text: str
    before: tuple[str, ...]  # the lines that lead up to it, nearest first

    @property
    def is_warning(self) -> bool:
        return self.type.endswith("Warning")


def passages(text: str, vocabulary: Set[str]) -> Iterator[Passage]:
    """Those that start on a line with words from `vocabulary`, in lower case."""
    lines = split_lines(text)
    for number in _promising(lines, vocabulary):
        line = clean_line(lines[number])
        heading = next(reversed(list(_HEADING.finditer(line))), None)
        before = [
            clean_line(each) for each in lines[max(number - K.LINES_BEFORE, 0) : number][::-1]
        ]
        headed = heading and heading[0].endswith(":")
        # A paste that stops at its `raise` has nothing else to say.
        after = "\n".join(lines[number + 1 : number + K.LINES_AFTER])
        is_last = not after.strip() or (_RAISING.match(line) and not _HEADING.search(after))
        if not headed and not is_last and is_source(line, before):
            continue
        body = [line[heading.end() :] if heading else line]
        for following in map(clean_line, lines[number + 1 : number + K.LINES_AFTER]):
            if _HEADING.search(following) or _FRAME.match(following):
                break
            body.append(following)
        before = [line[: heading.start()], *before] if heading else before
        joined = _join(body, vocabulary)[: 3 * K.LONGEST_LINE]
        yield Passage(number, heading[1] if heading else "", joined, tuple(before))


def split_lines(text: str) -> list[str]:
    lines = []
    for line in _with_newlines(text).split("\n"):
        if len(line) <= K.LONGEST_LINE:
            lines.append(line)
        else:
            lines += _ends(line)
    return lines


def _with_newlines(text: str) -> str:
    """Notebooks and JSON logs spell their newlines out. A path on Windows only seems to."""
    if "\\n" not in text:
        return text
    return "\n".join(
        line.replace("\\n", "\n") if "\\n" in line and not _WINDOWS_PATH.search(line) else line
        for line in text.split("\n")
    )


def _ends(line: str) -> Iterator[str]:
    """Of a very long line, what comes before and after each heading, and its own two ends."""
    names = re.finditer("Error|Exception|Warning", line)
    cuts = [line.rfind(" ", max(name.start() - 80, 0), name.start()) for name in names]
    cuts = [0, *(cut for cut in cuts if cut > 0), len(line)]
    half = K.LONGEST_LINE // 2
    for start, end in pairwise(cuts):
        if end - start <= K.LONGEST_LINE:
            yield line[start:end]
        else:
            yield from (line[start : start + half], line[end - half : end])


def _promising(lines: Sequence[str], vocabulary: Set[str]) -> list[int]:
    """This alone reads every line, so it keeps to what bytes and sets do in C."""
    known = frozenset(word.encode() for word in vocabulary)
    plain = "\n".join(lines).encode(errors="replace").translate(_ONLY_WORDS, string.digits.encode())
    last_of_each = dict(zip(plain.split(b"\n"), range(len(lines)), strict=True))
    alike: dict[tuple[int, frozenset[bytes]], int] = {}
    for line, number in last_of_each.items():
        urgency = 2 if b"error " in line else 1 if b"warning " in line else 0
        key = urgency, known.intersection(line.split())
        if any(key) and alike.get(key, -1) < number:
            alike[key] = number
    # Thirds, so that neither a flood of other errors nor one of wordy lines hides the message.
    third = K.MOST_PASSAGES // 3
    latest = sorted(alike, key=lambda key: (key[0], alike[key]))
    wordiest = sorted(alike, key=lambda key: len(key[1]))
    chosen = latest[-third:] + sorted(wordiest, key=lambda key: key[0])[-third:] + wordiest[-third:]
    return sorted({alike[key] for key in chosen})


def clean_line(line: str) -> str:
    line = COLOUR.sub("", html.unescape(line)).translate(_CHARACTERS)
    line = line.replace("\\t", " ").replace("\\", "")  # as JSON and Markdown escape things
    return _PREFIX.sub("", line, count=1)


def is_source(line: str, before: Sequence[str]) -> bool:
    under_frame = bool(before and _FRAME.match(before[0]) and line.startswith("    "))
    return under_frame or bool(_FRAME.match(line) or _LISTING.match(line))


def _join(lines: Sequence[str], vocabulary: Set[str]) -> str:
    """Mend the words that a terminal broke at its edge."""
    text = lines[0].strip()
    for line in lines[1:]:
        end, start = re.search(r"[A-Za-z]{1,30}$", text[-30:]), re.match(r"[a-z]+", line)
        broken = end and start and (end[0] + start[0]).lower() in vocabulary
        text += line.rstrip() if broken else f"\n{line.strip()}"
    return text.strip()
