"""Reading torch's messages: the part that gives the cause, and whether it shows a breakdown."""

import re
from collections.abc import Sequence

from torchcases.util.text import squeeze

_LONGEST = 110
_SHORTEST_SENTENCE = 30
# What differs between machines, builds and runs.
UNSTABLE = re.compile(
    r"""
      \[enforce\ fail\ at[^\]]*\]\.?
    | \(?Triggered\ internally\ at.*
    | (?:\bat\ )?["'(]*(?:[A-Za-z]:\\|(?<![\w/])\.{0,2}/)
        [\w.+@-]+(?:[/\\]+[\w.+@-]+)+["']?(?::\d+)?[,)]*
    | (?:\bat\ )?["']?[\w./-]+\.(?:cpp|cc|cu|cuh|h|c|py)\b["']?(?::\d+)?
    | (?:\bat\ )?\b0x[0-9a-fA-F]{4,}
    | (?:(?<=Backward)|(?<=BackwardBackward))\d+
    | \bpid\(?s?\)?\ \d+ | \bworker\ process\ \d+ | \bcuda:\d+
    | https?://\S+
    | \x1b\[[0-9;]*m | \[\d+\ characters\ cut\]
    | ,?\ ?please\ report\ a\ bug\ to\ PyTorch\.?
    """,
    re.X,
)
_NUMBER = re.compile(r"[-+]?\b\d[\d.]*(?:e[-+]?\d+)?")
_EXCEPTION_LINE = re.compile(r"^(?:\w+\.)*\w*(?:Error|Exception): +(\S.*)", re.M)
_GENERIC = {
    *("a", "an", "and", "be", "but", "error", "exception", "expected", "failed", "for", "found"),
    *("got", "in", "invalid", "is", "must", "not", "of", "runtimeerror", "tensor", "the", "to"),
    *("torch", "type", "value", "warning", "userwarning", "input", "argument", "cannot"),
}


def cause(message: str) -> str:
    """The line that gives the cause: it may follow a heading, or end a worker's traceback."""
    if "Traceback" in message and (inner := _EXCEPTION_LINE.findall(message)):
        return str(inner[-1])
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    if len(lines) > 1 and lines[0].endswith(":") and len(lines[0].split()) <= 8:
        return lines[1]
    return lines[0] if lines else ""


def is_vague(fragment: str) -> bool:
    """Whether a fragment could turn up in errors that have nothing to do with each other."""
    words = re.findall(r"[^\W\d]\w*", fragment.lower())
    return len(squeeze(fragment)) < 10 or all(word in _GENERIC for word in words)


def choose_fragment(messages: Sequence[str]) -> str:
    """A literal fragment of every one of `messages`, which are repeats of one run; or nothing."""
    pieces = UNSTABLE.split(cause(messages[0]))
    if len({tuple(UNSTABLE.split(cause(message))) for message in messages}) > 1:
        pieces = [part for piece in pieces for part in _NUMBER.split(piece)]
    trimmed = (_trim(squeeze(piece)) for piece in pieces)
    shared = [piece for piece in trimmed if all(piece in squeeze(text) for text in messages)]
    telling = (piece for piece in shared if not is_vague(piece) and len(piece.split()) >= 3)
    return next(telling, max(shared, key=len, default=""))


def line_fragment(statement: str) -> str:
    return _cut(statement, 80)


def _trim(piece: str) -> str:
    if end := re.compile(r"[.!?] ").search(piece, _SHORTEST_SENTENCE):
        piece = piece[: end.start()]
    return _cut(re.sub(r"^([ .,:;)]|' )+", "", piece), _LONGEST).rstrip(" .,:;(")


def _cut(text: str, limit: int) -> str:
    """At the end of a clause if one is near, else of a word."""
    if len(text) <= limit:
        return text
    clause = max(text.rfind(mark, 0, limit) for mark in (": ", ", ", "; ", " ("))
    end = clause if clause > _SHORTEST_SENTENCE else text.rfind(" ", 0, limit)
    return text[: end if end > 0 else limit]


# Errors that show torch breaking down, as opposed to torch refusing a call.
_GPU_FAULTS = (
    "illegal memory access|misaligned address|illegal instruction|unspecified launch failure"
    "|invalid program counter|hardware stack error|operation not supported on global/shared"
)
DEVICE_SIDE_ASSERT = "a device-side assert"
# The first that is found names the message, so the general ones come last.
_KINDS = {
    "an internal assert": re.compile(r"ASSERT FAILED|please report a bug to PyTorch", re.I),
    "a GPU memory fault": re.compile(_GPU_FAULTS, re.I),
    DEVICE_SIDE_ASSERT: re.compile(r"device-side assert"),
    "a GPU library's status": re.compile(
        r"\b(?:CU|HIP)[A-Z]+_STATUS_|\bCUFFT_[A-Z]|\bmiopenStatus"
        r"|\bcu(?:DNN|blas|FFT|solver|sparse) error"
    ),
    "a GPU runtime error": re.compile(r"\b(?:CUDA|HIP) (?:driver |runtime )?error", re.I),
}


# After one of these, a process's GPU context may be unusable.
GPU_BREAKDOWN = "|".join(
    pattern.pattern for kind, pattern in _KINDS.items() if kind != "an internal assert"
)
# How torch says that an operator has no kernel for a device, or for a dtype on it.
_NO_KERNEL = re.compile(
    r"not (currently |yet )?implemented (for|on)|Could not run '.*' with arguments from the"
    r"|only (supported|implemented|available) (on|for) (the )?CPU"
    r"|not (currently )?supported (on|for) CUDA"
    r"|getCudnnDataTypeFromScalarType\(\) not supported|^\w+Tensor is not supported"
    r"|`fused=True` requires all the params to be floating point Tensors of supported devices"
    r"|requires compiling PyTorch with|requires an Ampere GPU",
    re.I,
)


def lacks_a_kernel(message: str) -> bool:
    return bool(_NO_KERNEL.search(message))


def breakdown_in(message: str) -> str:
    """The kind of breakdown that `message` tells of, in words; or nothing for a clean error."""
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(message)), "")
