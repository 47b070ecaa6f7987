"""Running a hunt's draws, and comparing them with another build's. See Drawing in protocol.py."""

from __future__ import annotations

import base64
import importlib
import json
import os
import pickle
import random
import struct
import sys
import warnings
import zlib
from typing import TYPE_CHECKING, Any

from .batch import BatchRun, is_on_card, set_malloc_option
from .signatures import parameters_of

if TYPE_CHECKING:
    from .protocol import BatchRow, Drawing

LIBRARY = "hunt_library"  # the module beside the launcher that has all that the draws call
_MOST_TEXT = 400
_HEAD = struct.Struct("qq")  # of a record: its draw's number, and its size
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MOST_KEPT_BYTES = 2**25
_PICKLE = 4  # the newest that Python 3.7 reads


def main(launcher: str) -> None:
    folder = os.path.dirname(launcher)
    with open(os.path.join(folder, "batch.json")) as file:
        _DrawingRun(json.load(file), folder).run()


class _DrawingRun(BatchRun):
    def __init__(self, drawing: Drawing, folder: str) -> None:
        super().__init__(drawing, folder)
        self._library = vars(importlib.import_module(LIBRARY))
        self._library.update(
            carried=self._carried, carried_text=self._carried_text, parameters_of=parameters_of
        )
        _keep_freed_memory()
        self._watched = set(drawing["watched"])
        self._keep_in = drawing["keep_in"] and open(drawing["keep_in"], "ab", buffering=0)  # noqa: SIM115
        self._others = _Kept(drawing["compare_with"] or os.devnull)
        self._output = os.open(os.path.join(folder, "output"), os.O_RDWR | os.O_CREAT | os.O_APPEND)
        for stream in (sys.stdout, sys.stderr):
            os.dup2(self._output, stream.fileno())
        self._warnings: list[str] = []
        self._printed = b""
        self._other: dict[str, Any] = {}  # what the other build kept of this draw
        self._own: dict[str, Any] = {}

    def _run_one(self, pieces: list[int]) -> BatchRow:
        number, names = pieces[0], dict(self._library)
        self._warnings, self._printed = [], b""
        self._other, self._own = self._others.of(number), {}
        warnings.simplefilter("ignore")
        warnings.showwarning = self._note_warning
        random.seed(0)
        row = self._execute(pieces[1:], names)
        if self._warnings:
            row["warnings"] = list(dict.fromkeys(self._warnings))
        if self._printed.strip():
            row["printed"] = self._printed.decode(errors="replace")
        if "note" in names:
            row["note"] = names["note"]
        if "seen" in names:
            self._own["seen"] = seen = names["seen"]
            if self._other.get("seen", seen) != seen:
                found = self._library["difference"](self._other["seen"], seen, **names["slack"])
                if found:
                    row["difference"] = found
                    row["is_random"] = is_on_card() and _card_has_drawn()
        if self._keep_in and self._own:
            record = pickle.dumps(self._own, _PICKLE)
            self._keep_in.write(_HEAD.pack(number, len(record)) + record)
        return row

    def _run_piece(self, number: int, names: dict[str, Any]) -> None:
        if number not in self._watched:
            super()._run_piece(number, names)
            return
        start = os.lseek(self._output, 0, os.SEEK_END)
        warnings.simplefilter("always")
        try:
            super()._run_piece(number, names)
        finally:
            warnings.simplefilter("ignore")
            self._printed += os.pread(self._output, _MOST_TEXT, start)

    def _note_warning(self, message: Any, category: Any, *_: Any, **__: Any) -> None:
        if category not in (ResourceWarning, ImportWarning):
            self._warnings.append(f"{category.__name__}: {message}"[:_MOST_TEXT])

    def _carried(self, saved: bytes) -> bytes:
        """What the good build saved, on either build."""
        saved = self._own["carried"] = bytes(self._other.get("carried", saved))
        return saved

    def _carried_text(self) -> str:
        """The same for a script, or nothing if this draw carried nothing."""
        saved = self._own.get("carried")
        return base64.b64encode(zlib.compress(saved, 9)).decode() if saved else ""


def _keep_freed_memory() -> None:
    """glibc would give it back after each large draw, and the next would fault every page in."""
    for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
        set_malloc_option(option, _MOST_KEPT_BYTES)


def _card_has_drawn() -> bool:
    """Whether its generator has moved since it was seeded."""
    cuda = sys.modules["torch"].cuda
    state = cuda.get_rng_state()
    cuda.manual_seed(0)
    return not state.equal(cuda.get_rng_state())


class _Kept:
    """The other build's records. Each is read when it is needed, since some are large."""

    def __init__(self, path: str) -> None:
        self._file = os.open(path, os.O_RDONLY)
        self._places: dict[int, tuple[int, int]] = {}
        start, end = 0, os.fstat(self._file).st_size
        while start < end:
            number, size = _HEAD.unpack(os.pread(self._file, _HEAD.size, start))
            self._places[number] = size, start + _HEAD.size
            start += _HEAD.size + size

    def of(self, number: int) -> Any:
        if number not in self._places:
            return {}
        return pickle.loads(os.pread(self._file, *self._places[number]))
