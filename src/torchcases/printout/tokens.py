"""Printed text as lines and tokens, and whether two tokens mean the same."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

DEFAULT_RTOL = 1e-4
DEFAULT_ATOL = 1e-6

_CLOCK = r"(?:\d\d?:\d\d:\d\d(?:[.,]\d+)?|[0-2]\d:[0-5]\d\b)"
_VERSION = r"(?<![\w.])v?\d++\.\d++\.\d++(?:\.?(?:a|b|rc|dev|post)\d++)*+(?:\+[\w.]++)?(?!\.?\w)"
# What differs between runs or builds by its nature. Repeats alone would miss some: a time in
# whole seconds may be the same in every run on one build.
_INCIDENTAL = {
    "temporary path": r"/(?<![\w.-]/)[\w./-]{0,200}?\btorchcases-\w{8}/[\w./-]*",
    "library path": r"/(?<![\w.-]/)[\w./+-]{0,200}/lib/python3\.\d+(?:/site-packages)?",
    "address": r"(?<= at )0x[0-9a-f]{6,}",
    "graph node": r"(?<=grad_fn=)<\w+>",
    "time of day": rf"\b(?:\d{{4}}-\d\d-\d\d(?:[ T]{_CLOCK})?|{_CLOCK})",
    "timing": r"(?<![\w.])\d[\d.]*+(?:e-\d+)? ?(?:it/s|s/it|[nuµm]?s|secs?|seconds)\b(?! ?[=:])",
}
_FLOAT = r"[-+]?(?:(?:\d++\.\d*+|\.\d++)(?:[eE][-+]?\d++)?|\d++[eE][-+]?\d++\b)"
_TOKEN = re.compile(rf"(?P<version>{_VERSION})|(?P<float>{_FLOAT})|(?P<integer>[-+]?\d++\b)|\w+|\S")
Token = re.Match[str]


@dataclass(frozen=True)
class Tolerance:
    rtol: float = DEFAULT_RTOL
    atol: float = DEFAULT_ATOL
    allows_rounding: bool = True
    versions: frozenset[str] = frozenset()  # the builds' own, which may stand for each other

    def accepts(self, one: Token, other: Token) -> bool:
        """Words and integers must be equal. `nan` and `inf` are words."""
        if one[0] == other[0]:
            return True
        kinds = {one.lastgroup, other.lastgroup}
        if "version" in kinds:
            return {one[0].lstrip("v"), other[0].lstrip("v")} <= self.versions
        if None in kinds or kinds == {"integer"}:
            return False
        first, second = float(one[0]), float(other[0])
        if first == second:
            return kinds == {"float"}  # 7. against 7 is a change of dtype
        rounding = max(_last_place(one[0]), _last_place(other[0])) if self.allows_rounding else 0
        # The factor keeps a difference of exactly one last place inside, despite binary fractions.
        return math.isclose(
            first, second, rel_tol=self.rtol, abs_tol=max(self.atol, 1.01 * rounding)
        )


def _last_place(number: str) -> float:
    """The unit of the last digit, if the number looks rounded as torch rounds it, or else 0.

    0.5 and 0.0001 are more likely to be exact.
    """
    mantissa, _, exponent = number.lower().partition("e")
    decimals = len(mantissa.partition(".")[2])
    digits = len(mantissa.replace(".", "").lstrip("+-0"))
    if decimals < 4 or digits < 3:
        return 0.0
    return float(f"1e{exponent or 0}") * 10.0**-decimals


def tokens_of(line: str) -> Iterator[Token]:
    return _TOKEN.finditer(line)


def has_one_of(versions: frozenset[str], text: str) -> bool:
    return any(each.lstrip("v") in versions for each in re.findall(_VERSION, text))


def words_of(line: str) -> tuple[str, ...]:
    """The line without its numbers."""
    return tuple(token[0] for token in tokens_of(line) if not token.lastgroup)


def without_incidentals(text: str) -> tuple[str, list[str]]:
    """`text` with a placeholder such as <timing> for each, and the kinds that it had."""
    kinds = []
    for kind, pattern in _INCIDENTAL.items():
        text, found = re.subn(pattern, f"<{kind}>", text)
        if found:
            kinds.append(kind)
    return text, kinds


def lines_of(text: str) -> list[str]:
    """The lines that are not blank. A tensor is one line, since releases wrap it differently."""
    lines: list[list[str]] = []
    open_brackets = 0
    for written in text.split("\n"):
        line = written.rstrip().rpartition("\r")[2]  # what a progress bar leaves on the screen
        if not line:
            continue
        if open_brackets > 0 and line[0].isspace():
            lines[-1].append(line.lstrip())
        else:
            lines.append([line])
            open_brackets = 0
        open_brackets += line.count("(") + line.count("[") - line.count(")") - line.count("]")
    return [" ".join(parts) for parts in lines]
