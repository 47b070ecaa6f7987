"""Clearing a library's request for an executable stack, which glibc 2.41 and later refuse.

conda-forge's torch 1.10 to 2.3 make that request only because an assembly file lacks a note.
"""

import os
import shutil
import struct
from pathlib import Path

_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_PT_GNU_STACK = 0x6474E551
_PF_X = 1


def clear_executable_stacks(prefix: Path) -> None:
    for path in prefix.rglob("*.so*"):
        if not path.is_symlink() and path.is_file() and (found := _executable_flags(path)):
            _patch(path, *found)


def _executable_flags(path: Path) -> tuple[int, int] | None:
    """Where the flags of the stack's header are, and their value, if they ask for execution."""
    with path.open("rb") as file:
        head = file.read(64)
        if len(head) < 64 or not head.startswith(_ELF_64_LITTLE_ENDIAN):
            return None
        table, size, number = struct.unpack_from("<Q14xHH", head, 32)
        for offset in (table + size * index for index in range(number)):
            file.seek(offset)
            kind, flags = struct.unpack("<II", file.read(8).ljust(8, b"\0"))
            if kind == _PT_GNU_STACK and flags & _PF_X:
                return offset + 4, flags
    return None


def _patch(path: Path, offset: int, flags: int) -> None:
    """In a copy, since the file is a hard link into the package cache."""
    draft = path.with_name(f".torchcases-{os.getpid()}.tmp")
    try:
        shutil.copyfile(path, draft)
        with draft.open("r+b") as file:
            file.seek(offset)
            file.write(struct.pack("<I", flags & ~_PF_X))
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
