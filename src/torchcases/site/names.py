"""Which releases lack a name or a parameter, for an API's page and for a comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from torchcases.model.versions import TorchVersion
from torchcases.scan.apis import short_name
from torchcases.surface.table import Name, surface

_MAIN_OWNERS = (
    *("torch", "torch.Tensor", "torch.nn", "torch.nn.functional", "torch.nn.utils"),
    *("torch.autograd", "torch.cuda", "torch.distributed", "torch.jit", "torch.linalg"),
    *("torch.onnx", "torch.optim", "torch.testing", "torch.utils.data"),
)


@dataclass(frozen=True)
class Absence:
    """Of a name, or with `keyword` of one of its parameters."""

    name: Name
    keyword: str
    having: Sequence[TorchVersion]
    lacking: Sequence[TorchVersion]

    @property
    def is_removal(self) -> bool:
        return self.having[0] < self.lacking[-1]


def absences_of(path: str) -> list[Absence]:
    name = surface().get(path)
    return list(_absences(name)) if name else []


def _absences(name: Name) -> Iterator[Absence]:
    releases = surface().releases
    having = [version for version in releases if name.is_in(version)]
    lacking = [version for version in releases if name.is_in(version) is False]
    if having and lacking:
        yield Absence(name, "", having, lacking)
    for keyword in filter(str.isidentifier, name.parameters):
        if keyword.startswith("_") or name.releases_taking(keyword) == name.releases:
            continue
        taking = sorted(name.releases_taking(keyword))
        refusing = [version for version in having if name.takes(keyword, version) is False]
        if taking and refusing:
            yield Absence(name, keyword, taking, refusing)


@cache
def removal_data(releases: tuple[TorchVersion, ...]) -> list[dict[str, Any]]:
    """All that some upgrade loses. `on` has a letter for each release: has, lacks or unknown."""
    public = (name for name in surface() if name.is_public)
    return [
        {
            "path": each.name.path,
            "keyword": each.keyword,
            "instead": () if each.keyword else each.name.instead,
            "on": "".join(_letter(each, version) for version in releases),
        }
        for name in public
        for each in _absences(name)
        if each.is_removal
    ]


def removed_apis() -> list[str]:
    """The functions and classes of the main modules that the newest release lacks."""
    table = surface()
    return [
        short_name(name.path)
        for owner in _MAIN_OWNERS
        for name in table.members(owner)
        if name.is_public and name.kind in ("routine", "class")
        if name.releases and name.is_in(table.releases[-1]) is False
    ]


def _letter(absence: Absence, version: TorchVersion) -> str:
    if version in absence.having:
        return "h"
    return "l" if version in absence.lacking else "u"
