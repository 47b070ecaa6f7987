"""An interpreter whose `torch` is a few lines of Python, for tests of the harness alone."""

import subprocess
import sys

TORCH = """
import os

from . import cuda, version

__version__ = version.__version__


class Tensor(list):
    def __add__(self, number):
        return Tensor(item + number for item in self)

    def cpu(self):
        return self


def ones(size, device="cpu"):
    if device == "cuda":
        cuda.start()
    return Tensor([1] * size)


def get_num_threads():
    return int(os.environ["OMP_NUM_THREADS"])
"""

CUDA = """
from types import SimpleNamespace

CARD, ARCHES = {card!r}, {arches!r}
_initialized = False


def is_available():
    return CARD is not None


def is_initialized():
    return _initialized


def start():
    global _initialized
    if CARD is None:
        raise AssertionError("Torch not compiled with CUDA enabled")
    _initialized = True


def get_arch_list():
    return list(ARCHES)


def get_device_properties(index):
    major, minor = CARD
    return SimpleNamespace(name="Stand-in GPU", major=major, minor=minor, total_memory=8 * 10**9)
"""


def torch_files(version, *, card=None, arches=("sm_80", "sm_90"), extra=""):
    """The stand-in package. `card` is a compute capability such as (9, 0), or None for no GPU."""
    return {
        "torch/__init__.py": TORCH + extra,
        "torch/cuda.py": CUDA.format(card=card, arches=arches),
        "torch/version.py": (
            f"__version__ = {version!r}\ngit_version = 'abc123'\n"
            f"cuda = {'13.2' if card else None!r}\n"
        ),
    }


def make_interpreter(folder, files, python=sys.executable):
    """A virtual environment that holds `files` in its site-packages. Returns its Python."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/python3.*/site-packages")
    for name, text in files.items():
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).write_text(text)
    return folder / "bin" / "python"


def layer_over(python, folder, files):
    """An environment that sees a real build's packages, and `files` besides."""
    options = ["--without-pip", "--system-site-packages"]
    subprocess.run([python, "-m", "venv", *options, folder], check=True)
    (packages,) = folder.glob("lib/python3.*/site-packages")
    for name, text in files.items():
        (packages / name).write_text(text)
    return folder / "bin" / "python"
