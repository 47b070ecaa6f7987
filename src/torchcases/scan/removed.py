"""The names and parameters that a file uses, and that the release after a move lacks."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from torchcases.model.versions import TorchVersion
from torchcases.scan.apis import TENSOR, public_path
from torchcases.scan.concerns import Concern, KnownProblem
from torchcases.scan.statements import Usage
from torchcases.scan.values import NONE, Use, errors_if_missing, options
from torchcases.surface.removals import Removal, removed_keyword, removed_name
from torchcases.surface.table import surface

REMOVED = "removed_api"  # in place of a case's name
# Paths, data frames and solvers have these methods too, and are far more common.
_COMMON_METHODS = (f"{TENSOR}.rename", f"{TENSOR}.solve")


class RemovedUse(NamedTuple):
    removal: Removal
    use: Use
    errors: tuple[str, ...]  # one of which it raises
    doubt: str = ""
    is_rare: bool = False


class RemovalFinder:
    def __init__(self, old: TorchVersion, new: TorchVersion, concerns: Sequence[Concern]) -> None:
        """Both releases are the table's."""
        self._old, self._new, self._concerns = old, new, concerns
        self._problems: dict[Removal, KnownProblem] = {}

    def find(self, usage: Usage) -> Iterator[RemovedUse]:
        for mention in usage.mentions:
            yield from self._absent(mention, usage)
        for use in usage.uses:
            yield from self._refused(use)

    def is_gone(self, use: Use) -> bool:
        """Then no bug of that API is of any account."""
        return self._first_missing((use.written or use.api).removeprefix("import ")) is not None

    def problem(self, removal: Removal) -> KnownProblem:
        """A removal that has a case goes by that case."""
        if removal not in self._problems:
            cases = (each for each in self._concerns if _is_case_of(removal, each))
            self._problems[removal] = next(cases, None) or self._describe(removal)
        return self._problems[removal]

    def _first_missing(self, path: str) -> Removal | None:
        prefixes = accumulate(path.split("."), "{}.{}".format)
        return next(filter(None, (removed_name(p, self._old, self._new) for p in prefixes)), None)

    def _absent(self, mention: Use, usage: Usage) -> Iterator[RemovedUse]:
        """A name that is not there fails where it is imported or read, called or not."""
        if mention.api.startswith("import "):
            removal = self._first_missing(mention.api.removeprefix("import "))
        else:
            removal = removed_name(mention.api, self._old, self._new)
        if removal is None or removal.only_raises:
            return
        is_probed = removal.path in usage.probed
        doubt = "the file's own test for it lets this run" if is_probed else _doubt(mention)
        yield RemovedUse(removal, mention, errors_if_missing(mention), doubt)

    def _refused(self, use: Use) -> Iterator[RemovedUse]:
        path = use.written if surface().get(use.written) else use.api
        removal = removed_name(path, self._old, self._new)
        if removal and (removal.only_raises or use.receiver is not NONE):
            errors = ("RuntimeError",) if removal.only_raises else ("AttributeError",)
            is_rare = not use.is_sure and path in _COMMON_METHODS
            yield RemovedUse(removal, use, errors, _doubt(use), is_rare)
        for keyword, value in use.arguments.keywords.items():
            if removal := removed_keyword(path, keyword, self._old, self._new):
                # A dict that gets the key on one branch holds None for the others.
                is_optional = len(options(value)) > 1 and NONE in options(value)
                doubt = f"{keyword} is passed" if is_optional else _doubt(use)
                yield RemovedUse(removal, use, ("TypeError",), doubt)

    def _describe(self, removal: Removal) -> KnownProblem:
        table = surface()
        name = table.get(removal.path)
        assert name is not None
        if removal.keyword:
            title = f"{name.path} does not take {removal.keyword}"
            releases, symptom = name.releases_taking(removal.keyword), "TypeError"
            remedy = f"Leave out {removal.keyword}, or pass it by the name that it has there."
        else:
            releases, remedy = name.releases, "Replace it, or keep to a release that has it."
            title, symptom = f"There is no {name.path}", "AttributeError or ImportError"
        if removal.only_raises:
            title, symptom = f"{name.path} only raises an error", "an error"
        if removal.only_raises and name.instead:
            remedy = f"Use what its error names: {', '.join(name.instead)}."
        return KnownProblem(
            name=f"{REMOVED}[{removal}]",
            title=title,
            explanation=f"{title} on torch {self._new}.",
            change="changed",
            is_silent=False,
            symptom=f"works on {self._old}; {symptom} on {self._new}",
            releases=f"only in {table.in_words(releases)}",
            remedy=remedy,
            link="",
        )


def _doubt(use: Use) -> str:
    return "" if use.is_sure else "the call is torch's"


def _is_case_of(removal: Removal, concern: Concern) -> bool:
    apis = {public_path(removal.path), f"import {removal.path}"}
    triggers = [each for each in concern.triggers if not apis.isdisjoint(each.apis)]
    if removal.keyword:
        arguments = {name for t in triggers for each in t.conditions for name in each.arguments}
        return concern.error == "TypeError" and removal.keyword in arguments
    return bool(triggers) and concern.error in (
        "AttributeError",
        "ImportError",
        "ModuleNotFoundError",
    )
