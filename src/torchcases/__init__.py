"""Real PyTorch problems as a regression suite."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torchcases.api import load_case, run
    from torchcases.model.case import Case
    from torchcases.model.results import Results, Verdict

__all__ = ["Case", "Results", "Verdict", "load_case", "run"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """These are imported on first use, so that the light commands start at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from torchcases import api

    return getattr(api, name)
