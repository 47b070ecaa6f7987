"""Messages with many causes, which are kept as data in causes.toml."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from torchcases.explain.patterns import SENTENCES, K, read_data, regex
from torchcases.explain.reading import ErrorText
from torchcases.explain.verdicts import case_verdict
from torchcases.model.case import Case

_FIELD = re.compile(r"\{(\w+)\}")
# Each takes the smaller and the larger number of elements.
_SIZE_TESTS: dict[str, Callable[[int, int], bool]] = {
    "zero": lambda smaller, _: smaller == 0,
    "limit": lambda smaller, larger: smaller in K.LIMITS and larger % smaller != 0,
    "near": lambda smaller, larger: smaller > 4 and larger - smaller <= max(2, K.CLOSE * larger),
}


@dataclass(frozen=True)
class Cause:
    text: str
    case: str = ""
    sign: str = ""
    sizes: str = ""
    because: str = ""
    only: bool = False


@dataclass(frozen=True)
class CommonError:
    id: str
    title: str
    patterns: list[str]
    text: str
    causes: list[Cause]
    needs: str = ""
    yours: Sequence[str] = ()
    covers: Sequence[str] = ()
    script: str = ""
    example: str = ""
    versions: bool = False


@dataclass(frozen=True)
class CauseLine:
    text: str
    fits: bool = False  # the paste points to it
    case: str = ""
    verdict: str = ""  # unless every release refuses it


@dataclass(frozen=True)
class Diagnosis:
    """A common error, in terms of one paste."""

    error: CommonError
    text: str
    lines: list[CauseLine]
    verdict: str

    def covers(self, case: str) -> bool:
        return case in self.error.covers or any(line.case == case for line in self.lines)


@cache
def all_common_errors() -> tuple[CommonError, ...]:
    found = []
    for keys in read_data("causes.toml")["error"]:
        causes = [Cause(**cause) for cause in keys.pop("cause")]
        found.append(CommonError(causes=causes, **keys))
    return tuple(found)


def diagnose(pasted: ErrorText, cases: Mapping[str, Case], torch: str) -> Diagnosis | None:
    for error in all_common_errors():
        matches = (regex(source).search(pasted.message) for source in error.patterns)
        found = next(filter(None, matches), None)
        if found and regex(error.needs).search(pasted.around(found)):
            return _diagnosis(error, found, pasted, cases, torch)
    return None


def _diagnosis(
    error: CommonError,
    found: re.Match[str],
    pasted: ErrorText,
    cases: Mapping[str, Case],
    torch: str,
) -> Diagnosis:
    fields = {name: value for name, value in found.groupdict().items() if value}
    sizes = sorted(_elements(fields[name]) for name in "ab" if name in fields)
    if sizes:
        fields = fields | _size_fields(fields["a"], *sizes)
    lines, refusals = [], []
    for cause in error.causes:
        by_sizes = bool(sizes and cause.sizes) and _SIZE_TESTS[cause.sizes](*sizes)
        fits = by_sizes or bool(cause.sign and regex(cause.sign).search(pasted.around(found)))
        if cause.only and not fits:
            continue
        text = f"{_filled(cause.because, fields)} {cause.text}".strip() if by_sizes else cause.text
        case = cases.get(cause.case)
        if case is None or (case.kind == "framework-bug" and not fits):
            lines.append(CauseLine(text, fits))
        elif (verdict := case_verdict(case)) and verdict.is_constant:
            refusals.append(verdict.history)
            lines.append(CauseLine(text, fits, case.name))
        else:
            lines.append(
                CauseLine(text, fits, case.name, verdict.in_words(torch) if verdict else "")
            )
    lines.sort(key=lambda line: not line.fits)
    if error.versions and not pasted.library:  # which has that advice already
        lines.append(CauseLine(SENTENCES["versions"]))
    sentences = [error.text, *(_filled(each, fields) for each in error.yours)]
    depends_on_release = any(line.fits and line.verdict for line in lines)
    refusal = refusals[0] if refusals and not depends_on_release else ""
    return Diagnosis(error, " ".join(filter(None, sentences)), lines, refusal)


def _elements(shape: str) -> int:
    """A -1, which stands for any size, is left out."""
    return math.prod(int(size) for size in re.findall(r"-?\d{1,15}", shape) if size != "-1")


def _size_fields(a: str, smaller: int, larger: int) -> dict[str, str]:
    fields = {"smaller": smaller, "larger": larger, "a_elements": _elements(a)}
    if 0 < smaller < larger and larger % smaller == 0:
        fields["ratio"] = larger // smaller
    # JavaScript cannot count beyond this exactly.
    return {name: str(number) for name, number in fields.items() if larger < 2**53}


def _filled(template: str, fields: Mapping[str, str]) -> str:
    """Empty if a field is missing."""
    return template.format_map(fields) if set(_FIELD.findall(template)) <= fields.keys() else ""
