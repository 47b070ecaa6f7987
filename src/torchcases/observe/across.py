"""The same work on many builds, each of which must be able to run scripts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from torchcases.builds.build import Target
from torchcases.errors import CannotRun
from torchcases.observe._engine import Engine
from torchcases.observe.runner import Runner
from torchcases.observe.settings import Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Across:
    device: str
    settings: Settings
    discard: bool = False

    def run(
        self,
        targets: Sequence[Target],
        work: Callable[[Target, Runner], T],
        done: dict[Target, T | CannotRun],
        title: str,
    ) -> None:
        def if_usable(target: Target, runner: Runner) -> T:
            if runner.unusable:
                raise CannotRun(runner.unusable)
            return work(target, runner)

        Engine(self.device, self.settings, self.discard).each(targets, if_usable, done, title)
