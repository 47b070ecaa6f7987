"""One job's even share of some names."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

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
