"""Create one conda environment: `python -m torchcases.builds.conda PREFIX CACHE CUTOFF SPEC...`.

As a program of its own it stops at once on Ctrl-C, and keeps rattler's threads out of pytest.
"""

import asyncio
import datetime
import os
import sys
from pathlib import Path

import rattler

from torchcases.util.orphans import exit_with_parent


async def create(prefix: Path, cache: Path, cutoff: str, specs: list[str]) -> None:
    records = await rattler.solve(
        [os.environ.get("TORCHCASES_CONDA_CHANNEL") or "conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
        exclude_newer=datetime.datetime.fromisoformat(cutoff) if cutoff else None,
        timestamp_policy="allow-missing",
    )
    megabytes = sum(record.size or 0 for record in records) // 10**6
    print(f"Fetching {len(records)} packages (up to {megabytes} MB)", flush=True)
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    exit_with_parent()
    status = 0
    try:
        asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4:]))
    except Exception as error:
        print(f"{type(error).__name__}: {error}", flush=True)
        status = 1
    # rattler's threads can crash the interpreter while it shuts down.
    os._exit(status)
