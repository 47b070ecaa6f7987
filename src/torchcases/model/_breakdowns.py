"""Errors that show torch breaking down, as opposed to torch refusing a call."""

import re

_GPU_FAULTS = (
    "illegal memory access|misaligned address|illegal instruction|unspecified launch failure"
    "|invalid program counter|hardware stack error|operation not supported on global/shared"
)
# The first that is found names the message, so the general ones come last.
_KINDS = {
    "an internal assert": re.compile(r"ASSERT FAILED|please report a bug to PyTorch", re.I),
    "a GPU memory fault": re.compile(_GPU_FAULTS, re.I),
    "a device-side assert": re.compile(r"device-side assert"),
    "a GPU library's status": re.compile(
        r"\b(?:CU|HIP)[A-Z]+_STATUS_|\bCUFFT_[A-Z]|\bmiopenStatus|\bcu(?:DNN|blas|FFT) error"
    ),
    "a GPU runtime error": re.compile(r"\b(?:CUDA|HIP) (?:driver |runtime )?error", re.I),
}


def breakdown_in(message: str) -> str:
    """The kind of breakdown that `message` tells of, in words; or nothing for a clean error."""
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(message)), "")
