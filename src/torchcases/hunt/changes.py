"""What changed between two builds' answers to one draw."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from torchcases.hunt.programs import READING
from torchcases.hunt.sides import BuildAnswer
from torchcases.model.messages import UNSTABLE, cause
from torchcases.util.text import shorten, squeeze
from torchcases.variants.template import BACKWARD, FORWARD, SET_UP

RAISES, CRASH, HANG, ACCEPTS, WARNING, VARIES = (
    *("raises", "crash", "hang", "accepts", "warning", "varies"),
)
VALUE, GRADIENT, DTYPE, SHAPE, INPUT, MEMORY = (
    *("value", "gradient", "dtype", "shape", "input", "memory"),
)
FAILURES = (RAISES, CRASH, HANG)
NUMBER, PRINTED = "number", "printed"
# For each fact of a description: the change that it is, and how a script asks for it.
FACTS = {
    "type": (DTYPE, "type({}).__name__"),
    "dtype": (DTYPE, "str({}.dtype)"),
    "layout": (DTYPE, "str({}.layout)"),
    "device": (DTYPE, "{}.device.type"),
    "length": (SHAPE, "len({})"),
    "shape": (SHAPE, "list({}.shape)"),
    "text": (VALUE, "str({})"),
    "requires_grad": (GRADIENT, "{}.requires_grad"),
    "shared": (MEMORY, "shares_memory({}, {operand})"),
    "stride": (MEMORY, "[step for step, size in zip({0}.stride(), {0}.shape) if size > 1]"),
    "storage": (MEMORY, "stored_bytes({})"),
}
NO_LONGER_FINITE = "no longer finite"
_BY_FINITENESS = {
    (True, True): "finite",
    (True, False): NO_LONGER_FINITE,
    (False, True): "now finite",
    (False, False): "never finite",
}
_STAGES = (SET_UP, FORWARD, BACKWARD, "")
_WIDTH = 240
_GIST = 70  # characters of a message that tell one cause from another
# What one cause says differently from call to call.
_PARTICULARS = re.compile(
    r"""'[^']*'|"[^"]*"|\[[^\]]*\]|\([^)]*\)|[-+]?\b\d[\d.]*(?:e[-+]?\d+)?|\w*_\w+|\w+(?:\.\w+)+
    |\b(?:c10::)?(?:complex)?(?:float|double|half|bfloat|long|int|short|char|byte|bool)\d*\b""",
    re.X | re.I,
)
# Each name that is gone is a cause of its own.
_MISSING_NAME = re.compile(r"(?:has no attribute|unexpected keyword argument) ('\w+')")
_OF_A_NEW_API = ("AttributeError", "ImportError", "ModuleNotFoundError")
_FROM_A_MATH_LIBRARY = re.compile(r"MKL|\*\* On entry to")


@dataclass(frozen=True)
class DrawChange:
    kind: str
    gist: str  # the same for every draw that shows this change for one cause
    good: str
    bad: str
    answers: tuple[BuildAnswer, BuildAnswer]
    difference: Mapping[str, Any] = field(default_factory=dict)

    @property
    def signature(self) -> tuple[str, str]:
        return self.kind, self.gist

    @property
    def fact(self) -> str:
        return str(self.difference.get("fact", ""))


def change_between(
    good: BuildAnswer, bad: BuildAnswer, *, is_derivative: bool = False
) -> DrawChange | None:
    """With `is_derivative`, the call's results are gradients."""
    if good.tests_nothing or bad.stage == READING:
        return None
    said, answers = (_said(good), _said(bad)), (good, bad)
    if bad.outcome in (CRASH, HANG):
        return DrawChange(bad.outcome, "", *said, answers)
    if _STAGES.index(bad.stage) < _STAGES.index(good.stage):
        missing = "".join(_MISSING_NAME.findall(bad.message)[:1])
        return DrawChange(RAISES, f"{bad.type}: {gist_of(bad.message)}{missing}", *said, answers)
    if good.stage == FORWARD and good.type in _OF_A_NEW_API:
        return None
    if good.stage == FORWARD:
        gist = f"{bad.stage} {gist_of(good.message)}"
        return DrawChange(ACCEPTS, gist, *said, answers) if bad.has_result else None
    differing = bad.difference and _of_results(answers, is_derivative)
    if differing and differing.kind != MEMORY:
        return differing
    if good.stage != bad.stage:
        return DrawChange(ACCEPTS, f" {gist_of(good.message)}", *said, answers)
    return (bad.outcome == "ok" and _of_warnings(good, bad)) or differing or None


@lru_cache(maxsize=4096)
def gist_of(message: str) -> str:
    return squeeze(_PARTICULARS.sub("", UNSTABLE.sub("", cause(message))))[:_GIST]


def _said(answer: BuildAnswer) -> str:
    if answer.outcome == "ok":
        return "it works"
    if answer.outcome != "raises":
        return f"{answer.outcome}: {answer.message}"
    where = "in backward, " if answer.stage == BACKWARD else ""
    return shorten(f"{where}{answer.type}: {cause(answer.message)}", _WIDTH)


def _of_results(answers: tuple[BuildAnswer, BuildAnswer], is_derivative: bool) -> DrawChange:
    found = answers[1].difference
    name, fact, good, bad = found["of"], found["fact"], found["good"], found["bad"]
    is_result = name.startswith("result")
    if fact == NUMBER:
        kind, gist = VALUE, _BY_FINITENESS[math.isfinite(good), math.isfinite(bad)]
        good, bad = (
            f"{each:z.7g}" if isinstance(each, float) else str(each) for each in (good, bad)
        )
    else:
        kind, gist = FACTS[fact][0], fact
        good, bad = (shorten(f"{fact} {each}", _WIDTH) for each in (good, bad))
    if name.endswith(".grad") or (is_derivative and is_result):
        kind = GRADIENT
    elif not is_result:
        kind = INPUT
    return DrawChange(kind, gist, good, bad, answers, found)


def _of_warnings(good: BuildAnswer, bad: BuildAnswer) -> DrawChange | None:
    """A warning that is only reworded is no change."""
    known = set(map(gist_of, good.warnings))
    new = [each for each in bad.warnings if gist_of(each) not in known]
    if new and len(bad.warnings) > len(good.warnings):
        said = shorten(UNSTABLE.sub("", new[0]), _WIDTH)
        return DrawChange(
            WARNING, gist_of(new[0]), "no such warning", said, (good, bad), {"text": new[0]}
        )
    if bad.printed and not good.printed and not _FROM_A_MATH_LIBRARY.search(bad.printed):
        said = f"it prints: {shorten(bad.printed, _WIDTH)}"
        facts = {"fact": PRINTED}
        return DrawChange(
            WARNING, gist_of(bad.printed), "it prints nothing", said, (good, bad), facts
        )
    return None
