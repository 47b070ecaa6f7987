"""What to install, and the settings that decide where it comes from."""

import datetime
import hashlib
import os
import re
from dataclasses import astuple, dataclass, replace

from torchcases.model.devices import BY_NAME
from torchcases.model.matrix import Matrix
from torchcases.model.versions import TorchVersion
from torchcases.util.text import without_credentials

DEFAULT_CUDA_TAG = "cu132"


@dataclass(frozen=True)
class Recipe:
    torch: str
    source: str  # "conda-forge", "pypi", or the URL of a wheel index
    python: str  # a version to install, or the path of an interpreter to build on
    numpy: str
    cutoff: datetime.date | None = None
    wheel: str = ""  # the URL of one exact wheel, where a version does not identify a build
    revision: str = ""  # where not even the URL does
    extras: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """A folder name that changes whenever the build would."""
        digest = hashlib.sha256(repr(astuple(self)).encode()).hexdigest()[:8]
        return re.sub(r"[^\w.]", "_", self.torch) + "-" + digest

    @property
    def origin(self) -> str:
        return without_credentials(self.source)


def index_tag(device: str) -> str:
    """The folder of PyTorch's wheel index that holds builds for `device`."""
    if BY_NAME[device].is_nvidia:
        return os.environ.get("TORCHCASES_CUDA_TAG") or DEFAULT_CUDA_TAG
    return device


def recipes_for(
    version: TorchVersion, device: str, matrix: Matrix, source: str = ""
) -> tuple[Recipe, ...]:
    """Ways to get a release, best first. `source` overrules the matrix."""
    entry = matrix.nearest(version)
    cutoff = (entry.cutoff or matrix.cutoff) if version in matrix.releases else None
    sources: tuple[str, ...]
    if index := os.environ.get("TORCHCASES_TORCH_INDEX"):
        # A mirror may give no upload dates, and then a cutoff would hide every wheel.
        sources, cutoff = (f"{index.rstrip('/')}/{index_tag(device)}",), None
    elif BY_NAME[device].is_gpu:
        sources = ("pypi",)
    elif source:
        sources = (source,)
    elif version in matrix.releases:
        sources = (entry.source,)
    else:
        sources = ("conda-forge", "pypi")
    recipe = Recipe(str(version), "", entry.python, entry.numpy, cutoff, extras=tuple(entry.extras))
    return tuple(replace(recipe, source=each) for each in sources)
