"""What a test in the code says of the installed torch, and whether that holds on a release."""

from __future__ import annotations

import ast
import operator
from collections.abc import Iterable
from dataclasses import dataclass

from packaging.version import Version

from torchcases.model.versions import TorchVersion
from torchcases.surface.table import surface

_COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FIRST_COMPARABLE = Version("1.10")  # before it, torch.__version__ was plain text


@dataclass(frozen=True, slots=True)
class Presence:
    """That torch has all of these names, or that it lacks one of them."""

    paths: tuple[str, ...]
    are_there: bool

    def holds(self, release: TorchVersion) -> bool | None:
        table = surface()
        listed = table.stand_in(release)
        answers = {listed and table.has_attribute(path, listed) for path in self.paths}
        if False in answers:
            return not self.are_there
        return None if None in answers else self.are_there


@dataclass(frozen=True, slots=True)
class VersionBound:
    """That a comparison of torch's version with `bound` gives `answer`."""

    op: type[ast.cmpop]
    bound: Version
    is_torch_first: bool
    answer: bool

    def holds(self, release: TorchVersion) -> bool | None:
        """A wheel's label, as in 2.6.0+cpu, can change the answer."""
        builds = Version(str(release)), Version(f"{release}+cpu")
        if builds[0] < _FIRST_COMPARABLE:
            return None
        pairs = ((b, self.bound) if self.is_torch_first else (self.bound, b) for b in builds)
        answers = {_COMPARISONS[self.op](*pair) for pair in pairs}
        return self.answer in answers if len(answers) == 1 else None


@dataclass(frozen=True, slots=True)
class AnyOf:
    """That all the premises of one of these options hold."""

    options: tuple[tuple[Premise, ...], ...]

    def holds(self, release: TorchVersion) -> bool | None:
        answers = {all_hold(option, release) for option in self.options}
        if True in answers:
            return True
        return None if None in answers else False


Premise = Presence | VersionBound | AnyOf
NEVER = AnyOf(())


def all_hold(premises: Iterable[Premise], release: TorchVersion) -> bool | None:
    answers = {each.holds(release) for each in premises}
    if False in answers:
        return False
    return None if None in answers else True
