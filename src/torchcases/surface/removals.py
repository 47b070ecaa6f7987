"""The names and parameters that one release has and another lacks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from torchcases.model.versions import TorchVersion
from torchcases.surface.merging import is_of_cuda
from torchcases.surface.table import Name, surface
from torchcases.worker.signatures import BY_KEYWORD

if TYPE_CHECKING:
    from torchcases.worker.names import BuildNames


@dataclass(frozen=True)
class Removal:
    path: str
    keyword: str = ""  # if it is only this parameter that is gone
    only_raises: bool = False  # the name is still there, to say that it was removed

    def __str__(self) -> str:
        return f"{self.path}({self.keyword}=)" if self.keyword else self.path


def why_not_compared(old: TorchVersion, new: TorchVersion) -> list[str]:
    """A project's own matrix may list a release that the table lacks."""
    return [
        f"The names of torch {each} are not known, so removed ones were not looked for."
        for each in dict.fromkeys((old, new))
        if surface().stand_in(each) is None
    ]


def removed_name(path: str, old: TorchVersion, new: TorchVersion) -> Removal | None:
    """`old` and `new` are releases of the table, in either order."""
    name = surface().get(path)
    if name and name.is_in(old) and name.is_in(new) is False:
        return Removal(path, only_raises=new in name.raises)
    return None


def removed_keyword(
    path: str, keyword: str, old: TorchVersion, new: TorchVersion
) -> Removal | None:
    name = surface().get(path)
    if name and name.is_in(new) and name.takes(keyword, old) and name.takes(keyword, new) is False:
        return Removal(path, keyword)
    return None


def removed_between(old: TorchVersion, new: TorchVersion) -> list[Removal]:
    """Of public names. What went with its module or its class is not listed."""
    found: list[Removal | None] = []
    for name in _public_names():
        found.append(removed_name(name.path, old, new))
        found += (removed_keyword(name.path, each, old, new) for each in _keywords(name))
    return _outermost(filter(None, found))


def removed_in(listing: BuildNames, old: TorchVersion) -> list[Removal]:
    """As removed_between, for a build that the table lacks. It was asked for the table's names."""
    found = []
    for name in (each for each in _public_names() if each.is_in(old)):
        listed = listing["names"].get(name.path)
        is_unreadable = name.path.startswith(tuple(f"{m}." for m in listing["unreadable"]))
        if listed is None:
            if not is_unreadable and (listing["has_cuda"] or not _needs_cuda(name)):
                found.append(Removal(name.path))
        elif listed.get("refusal"):
            found.append(Removal(name.path, only_raises=True))
        elif listed.get("is_closed"):
            taken = {*listed["keywords"], *listed["parameters"]}
            gone = (each for each in _keywords(name) if name.takes(each, old) and each not in taken)
            found += (Removal(name.path, each) for each in gone)
    return _outermost(found)


def _needs_cuda(name: Name) -> bool:
    return bool(name.unknown) and is_of_cuda(name.path)


def _public_names() -> Iterator[Name]:
    return (name for name in surface() if name.is_public)


def _keywords(name: Name) -> Iterator[str]:
    return (each for each in name.parameters if each != BY_KEYWORD and not each.startswith("_"))


def _outermost(removals: Iterable[Removal]) -> list[Removal]:
    ordered = sorted(removals, key=lambda each: (each.path.rpartition("."), each.keyword))
    gone = {each.path for each in ordered if not each.keyword}

    def went_with_its_owner(path: str) -> bool:
        return any(path[:end] in gone for end, letter in enumerate(path) if letter == ".")

    return [each for each in ordered if not went_with_its_owner(each.path)]
