"""Removed names and parameters, in a line for each package."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from torchcases.surface.removals import Removal

_MOST_NAMES = 16  # of one package
_LEAST_FOR_A_LINE = 5  # of a module below a package


def by_package(removals: Sequence[Removal]) -> dict[str, tuple[list[str], int]]:
    """The names to show, without the package's; and how many more there are."""
    members: dict[str, list[Removal]] = defaultdict(list)
    sizes = Counter(each.path.rpartition(".")[0] for each in removals)
    # The shortest paths are the ones that people use.
    for removal in sorted(removals, key=lambda each: (each.path.count("."), bool(each.keyword))):
        owner = removal.path.rpartition(".")[0]
        is_large = sizes[owner] >= _LEAST_FOR_A_LINE
        members[owner if is_large else ".".join(owner.split(".")[:2])].append(removal)
    return {
        package: (
            [str(each).removeprefix(f"{package}.") for each in own[:_MOST_NAMES]],
            len(own[_MOST_NAMES:]),
        )
        for package, own in sorted(members.items())
    }
