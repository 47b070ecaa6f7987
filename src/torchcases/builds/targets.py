"""Reading `--torch` and `--python`."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.version import Version

from torchcases.builds.build import Build, Target
from torchcases.builds.gpu import require_gpu
from torchcases.builds.install import newest_release
from torchcases.builds.nightly import channel_target
from torchcases.builds.recipe import recipes_for
from torchcases.builds.store import Store
from torchcases.errors import CannotRun, NoSuchBuild, UsageError, suggest
from torchcases.model.devices import BY_NAME
from torchcases.model.matrix import Matrix
from torchcases.model.versions import TorchVersion

_WORDS = ("all", "latest", "default", "nightly", "rc")
# Reads the version without importing torch, which takes seconds.
_LOCATE = """
import importlib.util, json, os, re, sys
sys.path.remove("")
spec, version = importlib.util.find_spec("torch"), None
if spec and spec.origin:
    try:
        text = open(os.path.join(os.path.dirname(spec.origin), "version.py")).read()
        version = re.search(r"__version__ = .([^'\\"]+)", text).group(1)
    except (OSError, AttributeError):
        version = "local"
print(json.dumps([sys.executable, sys.version_info[:2], version, spec and spec.origin]))
"""


@dataclass(frozen=True)
class ReleaseTarget:
    version: TorchVersion
    device: str
    matrix: Matrix = field(repr=False)
    source: str = ""  # a suite's, in place of the matrix's

    @property
    def label(self) -> str:
        return str(self.version)

    @property
    def flags(self) -> tuple[str, ...]:
        return "--torch", self.label

    @property
    def installed(self) -> bool:
        return any(map(Store().has, recipes_for(self.version, self.device, self.matrix)))

    @contextmanager
    def acquire(self, *, discard: bool = False) -> Iterator[Build]:
        store = Store()
        offered = recipes_for(self.version, self.device, self.matrix, self.source)
        recipes = sorted(offered, key=store.has, reverse=True)
        with ExitStack() as stack:
            for recipe in recipes:
                try:
                    python = stack.enter_context(store.use(recipe, discard=discard))
                    break
                except NoSuchBuild:
                    if recipe is recipes[-1]:
                        raise
            yield Build(python, recipe.origin, managed=True)


@dataclass(frozen=True)
class InterpreterTarget:
    python: Path
    label: str

    @property
    def flags(self) -> tuple[str, ...]:
        return "--python", str(self.python)

    @contextmanager
    def acquire(self, *, discard: bool = False) -> Iterator[Build]:
        yield Build(self.python, "local")


def choose_targets(
    torch: Sequence[str],
    pythons: Sequence[str],
    device: str,
    matrix: Matrix,
    *,
    to_run: bool = True,
    env: Mapping[str, str] | None = None,
) -> list[Target]:
    """The builds that were asked for; with neither flag, the torch installed beside us.

    `env` is what --env gives the scripts, which may decide where torch is found.
    """
    targets: list[Target] = [target for word in torch for target in _named(word, device, matrix)]
    if torch and to_run and BY_NAME[device].is_nvidia:
        require_gpu()
    for python in dict.fromkeys(pythons or ([] if torch else [sys.executable])):
        target = _interpreter(python, (env or {}).get("PYTHONPATH"), matrix, chosen=bool(pythons))
        if any(other.label == target.label for other in targets):
            target = replace(target, label=f"{target.label}_{len(targets) + 1}")
        targets.append(target)
    return list(dict.fromkeys(targets))


def resolve_release(word: str, matrix: Matrix) -> TorchVersion:
    """As the matrix names it. For a minor that the matrix lacks, the index is asked."""
    try:
        version = matrix.version_named(word)
    except ValueError:
        remedy = (
            suggest(word, _WORDS) or f" Give one such as 2.4 or 2.4.1, or: {', '.join(_WORDS)}."
        )
        raise UsageError(f"{word!r} is not a torch version.{remedy}") from None
    if version in matrix.releases or len(Version(word).release) == 3:
        return version
    if found := newest_release(f"=={version.minor}.*", matrix.nearest(version).python):
        return found
    raise NoSuchBuild(
        f"there is no torch {version.minor} to install. The known releases are "
        f"{min(matrix.releases).minor} to {matrix.latest.minor}: "
        "see `torchcases builds list`."
    )


def _named(word: str, device: str, matrix: Matrix) -> list[Target]:
    if word == "all":
        return [ReleaseTarget(version, device, matrix) for version in matrix.listed(device)]
    channel = channel_target(word, device, matrix)
    return [channel or ReleaseTarget(resolve_release(word, matrix), device, matrix)]


def _interpreter(
    name: str, search_path: str | None, matrix: Matrix, *, chosen: bool
) -> InterpreterTarget:
    path = Path(name).expanduser()
    python = shutil.which(
        str(path / "bin" / "python") if path.is_dir() else os.path.expanduser(name)
    )
    if python is None:
        raise UsageError(f"{name}: no such program. Give --python the path of an interpreter.")
    executable, version, file = locate_torch(name, python, search_path)
    if search_path is None and (own := os.environ.get("PYTHONPATH")):
        # Scripts do not get the user's PYTHONPATH, so they would test another torch in silence.
        *_, shadow = locate_torch(name, python, own)
        if shadow and (not file or not os.path.samefile(shadow, file)):
            folder = Path(shadow).resolve().parents[1]
            raise UsageError(
                f"PYTHONPATH holds a torch, in {folder}, but scripts do not get that variable. "
                f"To test that torch, add --env PYTHONPATH={folder}. Otherwise unset PYTHONPATH."
            )
    if version is None:
        other = "another interpreter" if chosen else "--python an interpreter that has it"
        raise CannotRun(
            f"{name} has no torch. Install torch there, give {other}, "
            f"or let torchcases fetch a build with --torch {matrix.default.minor}."
        )
    return InterpreterTarget(Path(executable).absolute(), version)


def python_environment(search_path: str | None) -> dict[str, str]:
    """Our variables, with those that Python reads set as they are for a script."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    env |= {key: os.environ[key] for key in ("PYTHONUSERBASE",) if key in os.environ}
    if search_path:
        env["PYTHONPATH"] = search_path
    return env


def locate_torch(
    name: str, python: str, search_path: str | None
) -> tuple[str, str | None, str | None]:
    """The real interpreter, and the version and the file of the torch that it would import."""
    try:
        done = subprocess.run(
            [python, "-c", _LOCATE],
            capture_output=True,
            env=python_environment(search_path),
            stdin=subprocess.DEVNULL,
            timeout=60,
        )
        executable, python_version, version, file = json.loads(done.stdout.splitlines()[-1])
    except (OSError, ValueError, TypeError, IndexError, subprocess.TimeoutExpired):
        python_version = [0]
    if python_version < [3, 7]:
        raise UsageError(f"{name} is not a working Python 3.7 or newer. Give --python one that is.")
    return executable, version, file
