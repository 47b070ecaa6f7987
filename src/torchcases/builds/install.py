"""Turning a recipe into an environment, with py-rattler and uv."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from torchcases.builds.progress import progress
from torchcases.builds.recipe import Recipe
from torchcases.builds.stack import clear_executable_stacks
from torchcases.errors import CannotRun, NoSuchBuild
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.text import printable, shorten, squeeze, without_credentials

# The imports also write the bytecode, without which each later one is three times as slow.
_VERIFY = """
import numpy, torch
try:
    torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1)
except Exception:
    pass
print(torch.__version__)
"""
_IMPORT_LIMIT = 900
_DISK_FULL = re.compile(r"no space left|os error 28|disk quota|os error 122", re.I)
OFFLINE = re.compile(
    r"dns error|error sending request|failed to (fetch|download)|connect(ion)? (error|refused)"
    r"|timed out|network is unreachable|network (was|connectivity is) disabled|GatewayError",
    re.I,
)
_DAMAGED = re.compile(
    r"end of file before|unexpected (eof|end of file)|error decoding response body|hash mismatch"
    r"|invalid zip|failed to (extract|unzip|read from zip)|central directory",
    re.I,
)
_UNSOLVABLE = re.compile(r"SolverError|No solution found")
_NO_BUILD = (
    "there is no such build for this machine. `torchcases builds list` shows the known releases."
)
_NO_DEPENDENCY = (
    "the index lists that wheel, but lacks a dependency of it. PyTorch may not have mirrored it "
    "yet: try again later, or try another night."
)


@dataclass
class Installer:
    downloads: Path
    # Installers inherit these, so one that outlives us still keeps others out of its folder.
    locks: Sequence[int] = ()

    def install(self, recipe: Recipe, prefix: Path) -> None:
        python = str(prefix / "bin" / "python")
        cutoff = f"{recipe.cutoff}T23:59:59+00:00" if recipe.cutoff else ""
        conda = [sys.executable, "-m", "torchcases.builds.conda", str(prefix)]
        conda += [str(self.downloads), cutoff, f"python =={recipe.python}"]
        if os.path.isabs(recipe.python):
            conda = [*uv_command("venv"), "--no-project", "--python", recipe.python, str(prefix)]
        pip = [*uv_command(), "install", "--python", python]
        pip += ["--exclude-newer", cutoff] if cutoff else []
        # PyPI's 1.0.1 is 1.0.1.post2, which `==1.0.1` would miss.
        torch = f"torch=={recipe.torch}.*"
        numpy = f"numpy=={recipe.numpy}"
        if recipe.source == "conda-forge":
            steps = [[*conda, f"pytorch =={recipe.torch} cpu*", f"numpy =={recipe.numpy}"]]
        elif recipe.source == "pypi":
            steps = [conda, [*pip, torch, numpy]]
        else:
            # Torch comes from that index alone: beside PyPI, another build could be chosen.
            wanted = f"torch @ {recipe.wheel}" if recipe.wheel else torch
            alone = [*pip, "--no-config", "--default-index", recipe.source, wanted]
            if recipe.wheel:  # in uv's cache, every night's wheel would outlive its build
                alone += ["--no-cache"]
            steps = [conda, [*pip, numpy], alone]
        steps += [[*pip, *recipe.extras]] if recipe.extras else []
        what = f"torch {recipe.torch} from {recipe.origin}"
        with progress(f"Installing {what}") as report:
            for step in steps:
                if output := self.failure_of(step, report):
                    unsolvable = _NO_DEPENDENCY if recipe.wheel else _NO_BUILD
                    raise diagnose_failure(output, f"install {what}", self.downloads, unsolvable)
            clear_executable_stacks(prefix)
            report("Checking that it imports")
            _verify(python, recipe, what)

    def failure_of(self, command: list[str], report: Callable[[str], None] | None = None) -> str:
        """Run an installer. Gives what it said if it fails, and nothing if it succeeds."""
        env = {**os.environ, "UV_CACHE_DIR": str(self.downloads / "uv"), "NO_COLOR": "1"}
        env["PYTHONPATH"] = str(Path(__file__).parents[2]) if command[0] == sys.executable else ""
        if "--no-cache" in command:  # gigabytes, which /tmp may not hold
            env["TMPDIR"] = str(self.downloads)
        if "--default-index" in command:
            for name in ("INDEX", "INDEX_URL", "EXTRA_INDEX_URL", "FIND_LINKS", "TORCH_BACKEND"):
                env.pop(f"UV_{name}", None)
        lines = []
        with subprocess.Popen(
            command,
            env=env,
            cwd=self.downloads,  # away from any project whose uv settings would apply
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            pass_fds=self.locks,
        ) as process:
            try:
                for line in process.stdout or ():
                    lines.append(line)
                    if report and re.match(r"Fetching|Downloading torch|Prepared", line):
                        report(line.strip())
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            return "".join(lines) or f"exit status {process.returncode}"
        return ""


def newest_release(specifier: str, python: str) -> TorchVersion | None:
    """The newest torch on PyPI that meets `specifier` and has a wheel for that Python."""
    command = [*uv_command(), "compile", "-", "--no-deps", "--no-cache", "--only-binary", "torch"]
    command += ["--python", sys.executable, "--python-version", python]
    done = subprocess.run(
        command, input=f"torch{specifier}", capture_output=True, errors="replace", cwd="/"
    )
    if found := re.search(r"^torch==(\S+)", done.stdout, re.M):
        return parse_version(found[1])
    error = diagnose_failure(done.stderr, f"look up torch{specifier}", Path.home())
    if isinstance(error, NoSuchBuild):
        return None
    raise error


def disk_full(what: str, folder: Path) -> CannotRun:
    return CannotRun(
        f"cannot {what}: the disk that holds {folder} is full. Free some space "
        "(`torchcases builds prune`), use --discard, or point TORCHCASES_CACHE at another disk."
    )


def uv_command(command: str = "pip") -> list[str]:
    import uv

    return [uv.find_uv_bin(), "--no-python-downloads", command]


def diagnose_failure(
    output: str, what: str, folder: Path, unsolvable: str = _NO_BUILD
) -> CannotRun:
    said = shorten(printable(without_credentials(output)), 500)
    output = squeeze(output)
    # rattler can report a failed write without its cause.
    if _DISK_FULL.search(output) or shutil.disk_usage(folder).free < 50 * 10**6:
        return disk_full(what, folder)
    if _DAMAGED.search(output):
        return CannotRun(
            f"cannot {what}: the download is truncated or damaged. Try again; if it stays so, "
            f"the file on the index is at fault. The installer said: {said}"
        )
    if OFFLINE.search(output):
        return CannotRun(
            f"cannot {what}: the download failed. Check the network and any proxy, or use a "
            f"build that is here already (`torchcases builds list`). The installer said: {said}"
        )
    if _UNSOLVABLE.search(output):
        return NoSuchBuild(f"cannot {what}: {unsolvable} The installer said: {said}")
    return CannotRun(f"cannot {what}. The installer said: {said}")


def _verify(python: str, recipe: Recipe, what: str) -> None:
    try:
        done = subprocess.run(
            [python, "-I", "-c", _VERIFY],
            capture_output=True,
            errors="replace",
            stdin=subprocess.DEVNULL,
            timeout=_IMPORT_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise CannotRun(f"{what} installs but hangs on import. Try another.") from None
    if done.returncode or not done.stdout.strip():
        cause = (done.stderr.strip() or f"exit status {done.returncode}").splitlines()[-1]
        raise CannotRun(f"{what} installs but does not import: {printable(cause)}. Try another.")
    found = done.stdout.split()[-1]
    wanted = parse_version(recipe.torch)
    try:
        version = parse_version(found)
    except ValueError:
        version = None
    if version != wanted:
        kind = (
            ", which is not a nightly" if wanted.night and not (version and version.night) else ""
        )
        raise CannotRun(
            f"asked for {what}, but it calls itself {printable(found)}{kind}. Check the source."
        )
