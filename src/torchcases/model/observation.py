"""What happened when a script ran once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from torchcases.model.condition import HIDDEN
from torchcases.util.text import shorten


@dataclass(frozen=True, kw_only=True)
class Observation:
    outcome: str
    type: str = ""
    bases: tuple[str, ...] = ()  # the exception's other classes, nearest first
    message: str = ""  # for a crash or a hang, how it ended
    at: tuple[str, ...] = ()  # the script's statements on the failing stack, innermost last
    traceback: str = ""
    warnings: tuple[str, ...] = ()
    output: str = ""
    stdout: str = ""  # all of it, if it is to be compared; results do not keep it
    fault: str = ""  # why this says nothing about torch, if the case or the machine is at fault
    seconds: float = 0.0
    fresh: bool = False
    off_device: bool = False  # it was given a GPU, and ended without having touched it
    slow_imports: tuple[str, ...] = ()  # those that it ended with, of the modules worth preloading
    stage: str = ""  # of a variant: where it failed
    failed_tests: tuple[str, ...] = ()  # the ids, for a run of pytest
    passed_tests: tuple[str, ...] = ()  # likewise; results do not keep them

    def without(self, secrets: Sequence[str]) -> "Observation":
        """With `secrets` hidden wherever the script showed them. Short ones could be any word."""
        seen = self
        for secret in (each for each in secrets if len(each) >= 6):
            seen = seen.edited(partial(_pattern_of(secret).sub, HIDDEN))
        return seen

    def edited(self, edit: Callable[[str], str]) -> "Observation":
        """With each text that came from the script passed through `edit`."""
        return replace(
            self,
            message=edit(self.message),
            traceback=edit(self.traceback),
            output=edit(self.output),
            stdout=edit(self.stdout),
            warnings=tuple(map(edit, self.warnings)),
        )

    def broken_since(self, before: "Observation") -> list[str]:
        """The tests that passed there, and failed here or lie in a file that did not import."""
        failed = set(self.failed_tests)
        return [test for test in before.passed_tests if {test, test.partition("::")[0]} & failed]

    def describe(self, width: int = 200) -> str:
        text = f"{self.outcome} {self.type}" if self.outcome == "raises" else self.outcome
        if self.message:
            text += f' "{shorten(self.message, width)}"'
        if self.stage:
            text += f" in its {self.stage}"
        if self.at:
            text += f" at `{shorten(self.at[-1], width)}`"
        return text


@cache
def _pattern_of(secret: str) -> re.Pattern[str]:
    """The secret, or what is left of it where a long text was cut."""
    sizes = range(len(secret) - 1, 3, -1)
    starts = "|".join(re.escape(secret[:size]) for size in sizes)
    ends = "|".join(re.escape(secret[-size:]) for size in sizes)
    before_a_cut = rf"(?:{starts})(?=\Z|\s?\[\d+ \w+ cut\])"
    return re.compile(rf"{re.escape(secret)}|{before_a_cut}|(?:(?<=cut\])|(?<=cut\]\s))(?:{ends})")
