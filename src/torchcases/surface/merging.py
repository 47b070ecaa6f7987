"""From the listing of each release to the rows of the table."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import takewhile
from typing import TYPE_CHECKING

from torchcases.model.versions import TorchVersion
from torchcases.surface.table import Name, Releases
from torchcases.worker.signatures import BY_KEYWORD

if TYPE_CHECKING:
    from torchcases.worker.names import BuildNames, Listed


def defined_in(listing: BuildNames) -> set[str]:
    """Without what a module only imports for its own use."""
    return {path for path, each in listing["names"].items() if each["rank"] != "incidental"}


def merge(listings: Mapping[TorchVersion, BuildNames]) -> list[Name]:
    """`listings` are in order, and each was asked for the names of all."""
    paths = set().union(*map(defined_in, listings.values())) - {"torch"}
    return [_name(path, listings, paths) for path in sorted(paths)]


def _name(path: str, listings: Mapping[TorchVersion, BuildNames], paths: set[str]) -> Name:
    there = {v: each["names"][path] for v, each in listings.items() if path in each["names"]}
    refusals = {version: each["refusal"] for version, each in there.items() if each.get("refusal")}
    working = {version: each for version, each in there.items() if version not in refusals}
    unknown = {
        version
        for version in listings
        if version not in there and _could_not_show(path, version, listings, there)
    }
    recommended = re.findall(r"torch(?:\.\w+)+", " ".join(refusals.values()))
    is_public = any(each["rank"] == "public" for each in there.values())
    kind = there[max(working or there)]["kind"]
    has_signature = is_public and kind in ("class", "routine")
    return Name(
        path,
        kind,
        is_public,
        releases=frozenset(working),
        raises=frozenset(refusals),
        unknown=frozenset(unknown),
        open=frozenset(
            version
            for version, each in working.items()
            if not (has_signature and each.get("is_closed"))
        ),
        instead=tuple(dict.fromkeys(_others(recommended, path, paths))),
        parameters=_parameters(working) if has_signature and working else {},
    )


def _could_not_show(
    path: str,
    version: TorchVersion,
    listings: Mapping[TorchVersion, BuildNames],
    having: Collection[TorchVersion],
) -> bool:
    """Its module needs a package that the build lacks, or the name is one of CUDA builds alone."""
    listing = listings[version]
    if any(path.startswith(f"{module}.") for module in listing["unreadable"]):
        return True
    if listing["has_cuda"] or not all(listings[each]["has_cuda"] for each in having):
        return False
    return min(having) < version < max(having) or is_of_cuda(path)


def is_of_cuda(path: str) -> bool:
    return bool(re.search(r"cuda|nccl|cudnn", path, re.I))


def _others(recommended: list[str], path: str, paths: set[str]) -> Iterator[str]:
    own = (path, f"torch.{path.rpartition('.')[2]}")
    return (each for each in recommended if each in paths and each not in own)


def _parameters(working: Mapping[TorchVersion, Listed]) -> dict[str, Releases]:
    """A docstring's name counts only if some release surely takes it, or if none can tell."""
    sure = {name for each in working.values() for name in each.get("keywords", ())}
    is_ever_closed = any(each.get("is_closed") for each in working.values())

    def takes(listed: Listed, name: str) -> bool:
        is_documented = name in listed.get("parameters", ())
        is_credible = name in sure or not is_ever_closed
        return name in listed.get("keywords", ()) or (is_documented and is_credible)

    def taking(name: str) -> Releases:
        return frozenset(version for version, each in working.items() if takes(each, name))

    newest = working[max(working)].get("parameters", [])
    positional = list(takewhile(lambda name: name != BY_KEYWORD, newest))
    others = [name for name in (*newest, *sorted(sure)) if name not in (*positional, BY_KEYWORD)]
    others = list(filter(taking, others))
    names = [*positional, BY_KEYWORD, *others] if others else positional
    return {name: frozenset() if name == BY_KEYWORD else taking(name) for name in names}
