"""What a reader is told of a variant that fails: its call, its history and its known bug."""

import ast
import re
from dataclasses import dataclass

from torchcases.model.observation import Observation
from torchcases.model.results import Result, Verdict
from torchcases.model.versions import TorchVersion
from torchcases.util.text import shorten
from torchcases.variants.question import Variant, syntax_problem
from torchcases.variants.states import FAILURES, OK, state_of
from torchcases.variants.triage import BUG, Ruling

_COMPARISON = re.compile(r"(.*?) (is|has the shape) (.*), expected (.*)")


@dataclass(frozen=True)
class Account:
    variant: Variant
    result: Result
    version: TorchVersion
    device: str

    @property
    def call(self) -> str:
        return describe_call(self.variant)

    @property
    def choices(self) -> str:
        return describe_choices(self.variant)

    @property
    def _seen(self) -> Observation:
        assert self.result.observed is not None
        return self.result.observed

    @property
    def state(self) -> str:
        return state_of(self._seen, may_refuse=self.variant.question.may_refuse)

    def expected_and_observed(self, width: int) -> tuple[str, str]:
        seen = self._seen
        if self.result.expected != OK:
            return f"what is recorded: {self.result.expected}", seen.describe(width)
        if seen.outcome != "wrong":
            return "it runs without an error", seen.describe(width)
        if found := _COMPARISON.fullmatch(shorten(seen.message, width)):
            what, verb, got, wanted = found.groups()
            return f"{what} {verb} {wanted}", f"it {verb} {got}"
        return "it passes its checks", shorten(seen.message, width) or seen.describe(width)

    @property
    def control(self) -> str:
        if not self.result.control:
            return ""
        how = "passes" if self.result.control == OK else "fails too"
        return f"the same API, called in the ordinary way, {how}"

    @property
    def last_good(self) -> TorchVersion | None:
        """The newest release, up to this build, on which it is recorded as passing."""
        timeline = self.variant.timeline(self.device)
        earlier = (each for each in timeline.releases if each <= self.version)
        passing = (v for v in earlier if (span := timeline.at(v)) and span.outcomes == (OK,))
        return max(passing, default=None)

    @property
    def first_bad(self) -> TorchVersion | None:
        """The first release after that, if the failure is recorded from there to this build."""
        good, timeline = self.last_good, self.variant.timeline(self.device)
        later = [each for each in timeline.releases if good and good < each <= self.version]
        spans = map(timeline.at, later)
        is_unbroken = all(span and not FAILURES.isdisjoint(span.outcomes) for span in spans)
        return min(later) if later and is_unbroken else None

    @property
    def bug(self) -> Ruling | None:
        """The ruling on this very failure. One on another failure of this variant is not."""
        variant = self.variant
        span = (variant.timeline(self.device) or variant.timeline("cpu")).at(self.version)
        is_recorded = span is not None and self.state in FAILURES.intersection(span.outcomes)
        if not is_recorded or self.result.verdict is not Verdict.REGRESSION:
            return None
        ruling = variant.ruling_on(self.version, self.device)
        return ruling if ruling and ruling.kind == BUG else None

    @property
    def reports(self) -> list[str]:
        """The links to reports of that bug."""
        if not (bug := self.bug):
            return []
        sources = bug.case.sources if bug.case else [bug.link]
        return [source for source in sources if "://" in source]


def describe_call(variant: Variant) -> str:
    """With its keyword arguments, and `...` for its tensors."""
    values = variant.values
    named = _keywords(values.get("arguments", "{}")) | _keywords(values.get("edge", "{}"))
    return f"{variant.api.name}({', '.join(['...', *named.values()])})"


def describe_choices(variant: Variant) -> str:
    """What its question and its entry set, such as `layout: sliced`."""
    chosen = variant.question.choices_of(variant)
    if own := variant.call.partition("-")[2]:
        chosen = {"mode" if own in variant.api.modes else "edge": own} | chosen
    return ", ".join(f"{axis}: {label}" for axis, label in chosen.items())


def _keywords(text: str) -> dict[str, str]:
    """Each `name=value` of an expression that makes a dict, by name."""
    if syntax_problem(text):
        return {}
    found: dict[str, str] = {}
    match ast.parse(text.strip(), mode="eval").body:
        case ast.Call(func=ast.Name(id="dict"), args=given, keywords=named):
            for each in given:
                found |= _keywords(ast.unparse(each))
            for name, value in ((each.arg, ast.unparse(each.value)) for each in named):
                found |= {name: f"{name}={value}"} if name else _keywords(value)
        case ast.Dict(keys=keys, values=values):
            for key, node in zip(keys, values, strict=True):
                if isinstance(key, ast.Constant):
                    found[str(key.value)] = f"{key.value!s}={ast.unparse(node)}"
    return found
