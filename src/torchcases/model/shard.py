"""Choosing the cases to run: by shard and by tag."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from torchcases.errors import FileError, UsageError, suggest
from torchcases.model.case import Case
from torchcases.util.files import read_text

MAX_SHARDS = 256  # the most jobs that a GitHub matrix may have


class Shard(NamedTuple):
    number: int  # from 1
    total: int

    @staticmethod
    def parse(text: str) -> "Shard":
        """From `2/4`. Raises ValueError."""
        number, _, total = text.partition("/")
        if (
            number.isdecimal()
            and total.isdecimal()
            and 1 <= int(number) <= int(total) <= MAX_SHARDS
        ):
            return Shard(int(number), int(total))
        raise ValueError(
            f"{text!r} is not a shard. Write I/N, such as 2/4, with I from 1 to N and N up to "
            f"{MAX_SHARDS}"
        )

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    def share_each(self, cases: Iterable[str], apis: Iterable[str]) -> set[str]:
        """Cases and APIs are shared out apart, so that variants move no case to another shard."""
        return self.share(cases) | self.share(apis)

    def share(self, names: Iterable[str]) -> set[str]:
        """This shard's names. Sizes differ by one at most, and a new name moves few others.

        Every pair of a name and a shard has a fixed rank. Pairs are taken in that order, as long
        as the name is free and the shard has room.
        """
        free = set(names)
        size, larger = divmod(len(free), self.total)
        shares: list[set[str]] = [set() for _ in range(self.total)]
        pairs = ((name, index) for name in free for index in range(self.total))
        for name, index in sorted(pairs, key=_rank):
            held = len(shares[index])
            if name in free and (held < size or (held == size and larger)):
                if held == size:
                    larger -= 1
                shares[index].add(name)
                free.remove(name)
        return shares[self.number - 1]


def _rank(pair: tuple[str, int]) -> bytes:
    return hashlib.sha256(ascii(pair).encode()).digest()


def unrecorded(case: Case) -> FileError | None:
    """A case with no entries loads, so that it can be recorded, but cannot be run."""
    if case.timelines:
        return None
    problem = f"has no timeline. Run `torchcases record {case.name}`."
    return FileError(case.path / "case.toml", problem)


def listed_tags(folder: Path) -> list[str] | None:
    """The tags that the folder's tags.txt allows, or None if it has no such file."""
    path = folder / "tags.txt"
    if not path.is_file():
        return None
    lines = (line.partition("#")[0].split() for line in read_text(path).split("\n"))
    return [words[0] for words in lines if words]


def known_tags(cases: Sequence[Case]) -> set[str]:
    folders = {case.path.parent for case in cases}
    listed = {tag for folder in folders for tag in listed_tags(folder) or ()}
    return listed | {tag for case in cases for tag in case.tags}


def refuse_misspelt(tags: Collection[str], known: Collection[str]) -> None:
    """Beside a right tag, a wrong one would pass unseen. Alone, it selects nothing, which shows."""
    unknown = [tag for tag in tags if tag not in known]
    if unknown and len(unknown) < len(tags):
        remedy = suggest(unknown[0], known) or f" The tags are: {', '.join(sorted(known))}."
        raise UsageError(f"no case has the tag {unknown[0]!r}.{remedy}")


def with_tags(cases: Sequence[Case], tags: Collection[str]) -> list[Case]:
    """Those that have any of `tags`; all of them, if there are no tags."""
    if not tags:
        return list(cases)
    refuse_misspelt(tags, known_tags(cases))
    return [case for case in cases if not set(tags).isdisjoint(case.tags)]
