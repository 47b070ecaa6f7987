"""Which releases have a name, or a parameter of it. docs/diff.md describes table.txt.

>>> sort = surface().get("torch.sort")
>>> surface().in_words(sort.releases_taking("stable"))
'1.9.1 onwards'
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path

from torchcases.model.versions import TorchVersion, parse_version

TABLE = Path(__file__).with_name("table.txt")
Releases = frozenset[TorchVersion]
_RANGES = ("raises", "unknown", "open")


@dataclass(frozen=True)
class Name:
    path: str  # such as torch.nn.functional.gelu or torch.Tensor.eig
    kind: str  # module, class, routine or value
    is_public: bool
    releases: Releases  # on which it is there, and does more than raise
    raises: Releases = frozenset()  # on which it is there only to say that it was removed
    unknown: Releases = frozenset()  # whose build could not show whether it is there
    open: Releases = frozenset()  # on which it may take keywords that are not listed
    instead: tuple[str, ...] = ()  # the names that it recommends when it raises
    # In the order of the newest release that has it. Those after `*` have no position there.
    parameters: Mapping[str, Releases] = field(default_factory=dict)

    def is_in(self, release: TorchVersion) -> bool | None:
        """None where it is not known."""
        return None if release in self.unknown else release in self.releases

    def takes(self, keyword: str, release: TorchVersion) -> bool | None:
        """None where it is not known, as for a routine with `**kwargs`."""
        if release in self.releases_taking(keyword):
            return True
        return None if release in self.open or release in self.unknown else False

    def releases_taking(self, keyword: str) -> Releases:
        return self.parameters.get(keyword, frozenset())


class Surface:
    """It has only the releases of matrix.toml. A line is parsed when its name is asked for."""

    def __init__(self, text: str) -> None:
        self._lines: dict[str, dict[str, str]] = {}  # by owner, and then by name
        self._ranges: dict[str, Releases] = {}
        self._names: dict[str, Name] = {}
        head, *sections = text.split("\n[")
        self.releases = tuple(map(parse_version, head.split("\n")[-1].split()))
        for section in sections:
            owner, _, lines = section.rstrip("\n").partition("]\n")
            self._lines[owner] = dict(line.split(" ", 1) for line in lines.split("\n"))

    def get(self, path: str) -> Name | None:
        """None if no release defines it. What a module only imports for its own use is left out."""
        owner, _, name = path.rpartition(".")
        if path not in self._names and (line := self._lines.get(owner, {}).get(name)):
            self._names[path] = self._parse(path, line)
        return self._names.get(path)

    def stand_in(self, version: TorchVersion) -> TorchVersion | None:
        """The table's release of that minor."""
        return next((each for each in self.releases if each.minor == version.minor), None)

    def has_attribute(self, path: str, release: TorchVersion) -> bool | None:
        """What `hasattr` would say. None where it is not known."""
        if path == "torch":
            return True
        name = self.get(path)
        return None if name is None else release in name.raises or name.is_in(release)

    def members(self, owner: str) -> list[Name]:
        """Of a module or a class, on any release."""
        return list(filter(None, (self.get(f"{owner}.{n}") for n in self._lines.get(owner, ()))))

    def __iter__(self) -> Iterator[Name]:
        for owner in self._lines:
            yield from self.members(owner)

    def in_words(self, releases: Collection[TorchVersion]) -> str:
        """Such as "1.0.1 to 1.12.1", "2.3.1 onwards" or "no release"."""
        words = []
        for first, last in _runs(self.releases, releases):
            if last == self.releases[-1]:
                words.append(f"{first} onwards")
            else:
                words.append(str(first) if first == last else f"{first} to {last}")
        return " and ".join(words) or "no release"

    def _parse(self, path: str, line: str) -> Name:
        head, _, listed = line.partition(": ")
        kind, *words = head.split()
        facts = {key: value for key, _, value in (word.partition("=") for word in words)}
        releases = self._range(facts.get("in", "-"))
        parameters = {
            name: self._range(own) if at else releases
            for name, at, own in (word.partition("@") for word in listed.split())
        }
        raises, unknown, open_ = (self._range(facts.get(key, "")) for key in _RANGES)
        return Name(
            path,
            kind,
            is_public="inner" not in facts,
            releases=releases,
            raises=raises,
            unknown=unknown,
            open=releases if facts.get("open") == "" else open_,
            instead=tuple(filter(None, facts.get("instead", "").split(","))),
            parameters=parameters,
        )

    def _range(self, text: str) -> Releases:
        if text not in self._ranges:
            minors = [release.minor for release in self.releases]
            found: list[TorchVersion] = []
            for first, _, last in (part.partition("-") for part in text.split(",") if part):
                end = minors.index(last) + 1 if last else None
                found += self.releases[minors.index(first or minors[0]) : end]
            self._ranges[text] = frozenset(found)
        return self._ranges[text]


@cache
def surface() -> Surface:
    return Surface(TABLE.read_text(encoding="utf-8"))


def as_table(names: Sequence[Name], releases: Sequence[TorchVersion]) -> str:
    """The text that Surface reads."""
    lines = [
        "# torch's names and parameters, by release. Generated: python tools/surface_table.py",
        " ".join(map(str, releases)),
    ]
    ordered = sorted(names, key=lambda name: name.path.rpartition("."))
    for owner, members in groupby(ordered, lambda name: name.path.rpartition(".")[0]):
        lines += [f"[{owner}]", *(_line(name, releases) for name in members)]
    return "\n".join([*lines, ""])


def _line(name: Name, releases: Sequence[TorchVersion]) -> str:
    def ranges(some: Releases) -> str:
        """An end that is the table's own is left open, so that a new release changes few lines."""
        ends = ((first.minor, last.minor) for first, last in _runs(releases, some))
        return ",".join(
            "-".join(["" if a == releases[0].minor else a, "" if b == releases[-1].minor else b])
            for a, b in ends
        )

    words = [name.path.rpartition(".")[2], name.kind]
    if not name.is_public:
        words.append("inner")
    if len(name.releases) < len(releases):
        words.append(f"in={ranges(name.releases)}")
    for key in _RANGES:
        if some := getattr(name, key):
            words.append(
                key if key == "open" and some == name.releases else f"{key}={ranges(some)}"
            )
    if name.instead:
        words.append(f"instead={','.join(name.instead)}")
    parameters = [
        each if each == "*" or own == name.releases else f"{each}@{ranges(own)}"
        for each, own in name.parameters.items()
    ]
    return ": ".join(filter(None, [" ".join(words), " ".join(parameters)]))


def _runs(
    releases: Sequence[TorchVersion], some: Collection[TorchVersion]
) -> Iterator[tuple[TorchVersion, TorchVersion]]:
    for is_among, run in groupby(releases, some.__contains__):
        if is_among:
            found = list(run)
            yield found[0], found[-1]
