"""The folder that a watched run fills. compare/recording.py reads it.

    NAME.call          a KeptCall, whose tensors are in NAME.pt
    NAME.K.gradient    what backward sent to its Kth output
    NAME.seen          a SeenCall
    NAME.gap           a CallGap
    failure, seconds   a FailedCall; a list of TimedCalls

A name is a digest of what the file is about, so the folder stops growing when the program starts
to repeat itself, and forked processes share it.
"""

from __future__ import annotations

import contextlib
import glob
import hashlib
import json
import os
import time
from typing import TYPE_CHECKING, Any

MOST_BYTES_OF_A_CALL = 256 << 20
MOST_BYTES = 4 << 30

if TYPE_CHECKING:  # Python 3.7 has no TypedDict
    from typing import TypedDict

    class CallPlace(TypedDict):
        file: str  # the innermost of the user's own
        line: int
        within: str  # the library's file and line, if the call stands there
        module: str  # its path in the model

    class TensorFacts(TypedDict):
        name: str
        shape: list[int]
        stride: list[int]  # empty for a sparse one
        dtype: str
        device: str
        layout: str
        requires_grad: bool
        is_parameter: bool
        low: float  # of its finite values; for floats, to one digit
        high: float

    class KeptCall(TypedDict):
        """All that is needed to make it again. Its code names each tensor by its `name`."""

        api: str
        place: CallPlace
        when: float
        tensors: list[TensorFacts]
        settings: list[str]  # statements for what the program has set globally
        steps: list[str]  # statements that make its modules and optimizers
        context: str  # such as `torch.no_grad()`
        expression: str
        next_draws: list[str]  # for each generator that it drew from, an expression that draws
        aliases: list[str]  # variables of its steps that are compared afterwards too
        outputs: list[str]  # those that may get a gradient, such as `result[0]`
        digests: list[float] | None  # of its real results; None if a replay may differ from them

    class SeenCall(TypedDict):
        api: str
        place: CallPlace
        when: float
        digests: list[float]  # of its inputs

    class CallGap(TypedDict):
        what: str
        place: CallPlace
        reason: str

    class FailedCall(TypedDict):
        api: str
        place: CallPlace
        operands: list[str]

    class TimedCalls(TypedDict):
        api: str
        place: CallPlace
        seconds: float
        count: int


def name_for(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode(errors="replace")).hexdigest()[:16]


class CallLog:
    def __init__(self, folder: str, *, keeps_tensors: bool) -> None:
        self._folder, self.keeps_tensors = folder, keeps_tensors
        self._sizes: dict[str, int] = {}
        self._bytes = 0

    def path(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def claim(self, name: str) -> bool:
        """Whether no process had that file yet."""
        try:
            os.close(os.open(self.path(name), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        return True

    def has_room(self, name: str, size: int) -> bool:
        """If so, the room is taken, in place of what that name had."""
        total = self._bytes - self._sizes.get(name, 0) + size
        if total <= MOST_BYTES:
            self._bytes, self._sizes[name] = total, size
        return total <= MOST_BYTES

    def write(self, name: str, facts: Any) -> None:
        draft = self.path(f"{os.getpid()}.{name}.draft")
        with open(draft, "w") as file:
            json.dump(facts, file)
        os.replace(draft, self.path(name))

    def forget(self, name: str) -> None:
        for path in glob.glob(glob.escape(self.path(name)) + ".*"):
            with contextlib.suppress(FileNotFoundError):
                os.remove(path)

    def note_gap(self, what: str, place: CallPlace, reason: str) -> None:
        name = name_for(what, place["file"], place["line"]) + ".gap"
        if self.claim(name):
            gap: CallGap = {"what": what, "place": place, "reason": reason}
            self.write(name, gap)

    def note_seen(self, api: str, place: CallPlace, digests: list[float]) -> None:
        name = name_for(api, place) + ".seen"
        if self.claim(name):
            seen: SeenCall = {"api": api, "place": place, "when": time.time(), "digests": digests}
            self.write(name, seen)
