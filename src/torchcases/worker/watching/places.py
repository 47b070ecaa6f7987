"""Where in the user's program a call stands."""

from __future__ import annotations

import os
import re
import sys
from types import FrameType
from typing import TYPE_CHECKING, Any, Iterator

if TYPE_CHECKING:
    from .log import CallPlace

_INSTALLED = re.compile(r".*/(?:site|dist)-packages/")
_OURS = __name__.partition(".")[0]


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def caller_outside_torch(frame: Any) -> FrameType:
    while frame.f_back and package_of(frame) in ("torch", "contextlib", _OURS):
        frame = frame.f_back
    return frame  # type: ignore[no-any-return]


class Places:
    def __init__(self, projects: list[str]) -> None:
        self._projects = [os.path.join(each, "") for each in projects]

    def is_own(self, path: str) -> bool:
        """Whether it is a file of the project, and not of an environment that lies in it."""
        path = os.path.join(os.getcwd(), path) if path.startswith(".") else path
        is_inside = any(map(path.startswith, self._projects))
        return (
            is_inside
            and not _INSTALLED.match(path)
            and not path.startswith(sys.base_prefix + "/lib")
        )

    def of(self, frame: FrameType, module: Any = None) -> CallPlace:
        """`module` is the one that is called, if any."""
        caller = caller_outside_torch(frame)
        stack = list(_outwards(caller))
        own = next((each for each in stack if self.is_own(each.f_code.co_filename)), caller)
        return {
            "file": self._shown(own),
            "line": own.f_lineno,
            "within": "" if own is caller else f"{self._shown(caller)}:{caller.f_lineno}",
            "module": _path_of(module, stack),
        }

    def is_called_by_torch(self, frame: FrameType) -> bool:
        """Whether torch stands between that frame and the user's code."""
        for each in _outwards(frame):
            if self.is_own(each.f_code.co_filename):
                break
            if package_of(each) == "torch":
                return True
        return False

    def _shown(self, frame: FrameType) -> str:
        path = frame.f_code.co_filename
        for project in self._projects if self.is_own(path) else ():
            if path.startswith(project):
                return os.path.normpath(path[len(project) :])
        return _INSTALLED.sub("", path)


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _path_of(module: Any, stack: list[FrameType]) -> str:
    """Such as `blocks.0.attention`, from the outermost module that is running and holds it."""
    kind = getattr(sys.modules.get("torch.nn"), "Module", ())
    frames = (each for each in stack if each.f_code.co_name in ("forward", "_call_impl"))
    selves = (each.f_locals.get("self") for each in frames)
    running = [each for each in (module, *selves) if isinstance(each, kind)]
    for outer in reversed(running[1:]):
        for path, inner in outer.named_modules():
            if inner is running[0] and path:
                return str(path)
    return ""
