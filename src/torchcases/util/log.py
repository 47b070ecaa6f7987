"""The debug log, which TORCHCASES_LOG=FILE turns on."""

import logging
import os
from functools import cache
from pathlib import Path

from torchcases.util.files import unwritable

LOG = logging.getLogger("torchcases")


def start_log() -> None:
    if name := os.environ.get("TORCHCASES_LOG"):
        _log_to(name)


@cache
def _log_to(name: str) -> None:
    try:
        handler = logging.FileHandler(name, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise unwritable(Path(name), error) from None
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(message)s"))
    LOG.addHandler(handler)
    LOG.setLevel(logging.DEBUG)
    LOG.propagate = False  # pytest would repeat it under every failure
