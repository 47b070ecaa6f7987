"""What a paste says beside the words of its error: the version of torch, and where it failed."""

import re
from dataclasses import dataclass

from torchcases.explain.passages import COLOUR, clean_line, is_source, split_lines
from torchcases.explain.patterns import TABLES, K, pattern
from torchcases.util.text import squeeze

_PLUMBING = pattern("plumbing")
_FRAME_PLACE = pattern("frame_place")
_TYPED_FRAME = pattern("typed_frame")
_LIBRARY_PATH = pattern("library_path")
_STANDARD_PATH = pattern("standard_path")
_VERSION = pattern("version")
_FOUNDATIONS = frozenset(TABLES["lists"]["foundations"])
_RUNNERS = frozenset(TABLES["lists"]["runners"])


@dataclass(frozen=True)
class LibraryFrame:
    name: str
    place: str  # the file from the library's folder on, and the line


@dataclass(frozen=True)
class ErrorText:
    message: str  # all but the frames and their source, on one line
    frames: str  # the nearest, with their source
    library: LibraryFrame | None  # where the failing call is, unless it is in the user's own code

    def around(self, found: re.Match[str]) -> str:
        """The frames, and the message from just before `found`. The rest may be any log."""
        start = max(found.start() - K.CHARACTERS_BEFORE, 0)
        return f"{self.frames}\n{self.message[start : found.start() + K.CHARACTERS_AFTER]}"


def read_error(text: str) -> ErrorText:
    raw = split_lines(text.rstrip())
    del raw[K.LINES_AT_EACH_END : -K.LINES_AT_EACH_END]
    lines = [clean_line(line) for line in raw]
    said, frames = [], []
    for number, line in enumerate(lines):
        if not is_source(line, lines[max(number - 1, 0) : number]):
            said.append(line)
        elif not _PLUMBING.search(line):
            frames.append(line)
    message = squeeze(" ".join(said))
    return ErrorText(message, "\n".join(frames[-K.NEAREST_LINES :]), _library(raw))


def version_in(text: str) -> str:
    """The installed torch, if the text states it and does not contradict itself."""
    ends = f"{text[: K.CHARACTERS_AT_EACH_END]}\n{text[-K.CHARACTERS_AT_EACH_END :]}"
    stated = {
        next(filter(None, found.groups()))
        for line in split_lines(ends)
        if "orch" in line and (found := _VERSION.search(line))
    }
    longest = max(stated, key=len, default="")
    return longest if all(f"{longest}.".startswith(f"{each}.") for each in stated) else ""


def _library(lines: list[str]) -> LibraryFrame | None:
    is_innermost = True
    for line in reversed(lines):
        plain = "/".join(filter(None, COLOUR.sub("", line).split("\\")))
        if _TYPED_FRAME.search(plain):
            return None
        if not (frame := _FRAME_PLACE.match(plain)):
            continue
        path, number = frame.groups()
        if found := _LIBRARY_PATH.match(path):
            file, name = found.groups()
            if name not in _FOUNDATIONS and (is_innermost or name not in _RUNNERS):
                return LibraryFrame(name, f"{file}, line {number}" if number else file)
        elif not _STANDARD_PATH.search(path):
            return None
        is_innermost = False
    return None
