"""Reading files as people save them, and writing files without ever losing one."""

import codecs
import errno
import fcntl
import importlib.util
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from torchcases.errors import CannotRun, FileError, shown

MIB = 1 << 20
# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


def bundled(name: str) -> Path:
    """`cases` or `matrix.toml`: the checkout's own, or the copy that the wheel carries."""
    package = Path(__file__).resolve().parents[1]
    if (package / "bundled").is_dir():
        return package / "bundled" / name
    return package.parents[1] / name


def read_bytes(path: Path, limit: int = MIB) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise FileError(path, "no such file. Check the path.") from None
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}. Name a readable file.") from None
    if len(data) > limit:
        raise FileError(path, f"is over the limit of {limit // MIB} MiB. Cut it down.")
    return data


def decode(data: bytes, path: Path | str) -> str:
    """Text with plain newlines, from UTF-8 or from any encoding that a byte-order mark names."""
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(path, "is not UTF-8 text. Save it as UTF-8.", line) from None
    if "\0" in text:
        raise FileError(path, "is not UTF-8 text (it holds NUL bytes). Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_loosely(data: bytes) -> str:
    """As decode, for a log: stray bytes in one are no reason to refuse it."""
    text = data.decode(_encoding(data), "replace").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    return next((name for marks, name in _MARKS if data.startswith(marks)), "utf-8-sig")


def read_text(path: Path, limit: int = MIB) -> str:
    return decode(read_bytes(path, limit), path)


def read_script(path: Path) -> str:
    """A script's text, decoded as Python itself decodes it."""
    data = read_bytes(path)
    problem = "is not UTF-8 text, so Python cannot run it. Save it as UTF-8."
    if b"\0" in data:
        raise FileError(path, problem)
    try:
        return importlib.util.decode_source(data)
    except UnicodeDecodeError as error:
        raise FileError(path, problem, data.count(b"\n", 0, error.start) + 1) from None
    except (SyntaxError, LookupError):  # a bad first or second line, where an encoding is named
        raise FileError(path, problem, 1) from None


def write_text(path: Path, text: str) -> None:
    """Replace `path` in one step: a reader sees the old file or the new one, never half."""
    data = text.encode("utf-8", "backslashreplace")
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which cannot be replaced
            path.write_bytes(data)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None


def require_writable(path: Path, *, is_folder: bool = False) -> None:
    """Raise CannotRun if `path` cannot be written. Nothing is changed."""
    try:
        if path.is_fifo():  # opening and closing it would end its reader's input
            return
        if path.exists() and not path.is_file() and not is_folder:
            with open(path, "ab", buffering=0) as device:
                device.write(b"")
            return
        if path.is_file() and not is_folder and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        target = path.resolve()
        folders = [target, *target.parents] if is_folder else target.parents
        tempfile.TemporaryFile(dir=next(each for each in folders if each.exists())).close()
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(path: Path, error: OSError) -> CannotRun:
    return CannotRun(
        f"{shown(path)}: cannot be written: {error.strerror}. "
        "Free some space or choose another path."
    )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Other processes that lock the folder wait, so each can read, change and write its files."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
