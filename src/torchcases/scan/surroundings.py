"""The blocks around a place, and whether they keep it from running on a release."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

from torchcases.model.versions import TorchVersion
from torchcases.scan.inquiries import Premise, all_hold

_NO_GRADIENTS = ("torch.no_grad", "torch.inference_mode")
_MAYBE_GRADIENTS = ("torch.enable_grad", "torch.set_grad_enabled")
ANY_ERROR = "BaseException"
# Libraries keep their tests of the version under names such as _TORCH_GREATER_EQUAL_2_1.
_OF_VERSION = re.compile(r"^torch\.__version__|torch\w*(version|_\d|greater|less)\w*$", re.I)


@dataclass(frozen=True, slots=True)
class Surroundings:
    managers: tuple[str, ...] = ()  # of `with` blocks and decorators, the outermost first
    caught: tuple[str, ...] = ()  # the errors that are handled, and not raised again
    premises: tuple[Premise, ...] = ()  # which hold whenever the place runs
    is_under_version_test: bool = False  # one that is no plain comparison
    is_at_import: bool = True

    def given(self, premises: tuple[Premise, ...], *, is_of_version: bool) -> Surroundings:
        """For a branch."""
        return replace(
            self,
            premises=self.premises + premises,
            is_under_version_test=self.is_under_version_test or is_of_version,
            is_at_import=False,
        )

    def for_function(self, decorators: tuple[str, ...] = ()) -> Surroundings:
        """It is defined only where the tests hold, and is called outside the other blocks."""
        return replace(self, managers=decorators, caught=(), is_at_import=False)

    @property
    def has_no_gradients(self) -> bool:
        modes = [each for each in self.managers if each in (*_NO_GRADIENTS, *_MAYBE_GRADIENTS)]
        return bool(modes) and modes[-1] in _NO_GRADIENTS

    def rules_out(self, release: TorchVersion, errors: Collection[str]) -> bool:
        """The place does not run on `release`, or is ready for one of the `errors` by name."""
        if not set(errors).isdisjoint(self.caught):
            return True
        return all_hold(self.premises, release) is False

    def doubt(self, release: TorchVersion, errors: Collection[str]) -> str:
        """Why a place that is not ruled out may still be harmless."""
        if self.is_under_version_test:
            return "the test of torch's version lets it run"
        if all_hold(self.premises, release) is None:
            return "the test of the installed torch lets it run"
        if errors and ANY_ERROR in self.caught:
            return "the `except` around it does not make up for the error"
        return ""


@lru_cache(maxsize=4096)
def is_of_version(path: str) -> bool:
    return bool(_OF_VERSION.search(path))
