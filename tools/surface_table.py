"""Make src/torchcases/surface/table.txt, from every release of matrix.toml.

It installs the builds that are not in the cache, and then takes five to ten minutes.
"""

import sys
from collections.abc import Collection
from typing import TYPE_CHECKING

from torchcases.builds.targets import ReleaseTarget
from torchcases.model.devices import CPU
from torchcases.model.matrix import Matrix
from torchcases.model.versions import TorchVersion
from torchcases.project import Project
from torchcases.surface.listing import list_names
from torchcases.surface.merging import defined_in, merge
from torchcases.surface.table import TABLE, as_table
from torchcases.util.files import write_text

if TYPE_CHECKING:
    from torchcases.worker.names import BuildNames


def listing_of(version: TorchVersion, matrix: Matrix, known: Collection[str]) -> "BuildNames":
    print(f"torch {version}", file=sys.stderr)
    with ReleaseTarget(version, CPU.name, matrix).acquire() as build:
        return list_names(build, known)


def main() -> None:
    matrix = Project().matrix
    # A name counts as absent from a release only once that release has been asked for it.
    known: set[str] = set()
    for version in matrix.releases:
        known |= defined_in(listing_of(version, matrix, ()))
    listings = {version: listing_of(version, matrix, known) for version in matrix.releases}
    write_text(TABLE, as_table(merge(listings), list(listings)))


if __name__ == "__main__":
    main()
