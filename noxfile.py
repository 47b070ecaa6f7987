# /// script
# dependencies = [
#   "nox>=2025.2.9",
#   "jinja2>=3.1",
#   "packaging>=23",
#   "platformdirs>=4",
#   "py-rattler>=0.30,<0.31",
#   "pytest>=8",
#   "pytest-xdist>=3.5",
#   "rich>=13",
#   "ruff>=0.9",
#   "tenacity>=8.2",
#   "tomlkit>=0.13",
#   "uv>=0.9",
# ]
# ///
"""Arguments after `--` go to `torchcases run`, and through it to pytest."""

import os
import sys
from pathlib import Path

import nox

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT / "src"))


from torchcases.model.case import DEVICES  # noqa: E402
from torchcases.project import Project  # noqa: E402
from torchcases.sessions import MatrixRun, lint_workflows, releases  # noqa: E402

PROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
nox.needs_version = ">=2025.2.9"
nox.options.default_venv_backend = "uv|virtualenv"
# The tests start Python hundreds of times, and without bytecode each start compiles all it imports.
BYTECODE = {"PYTHONDONTWRITEBYTECODE": None}
if not os.access(Path.home(), os.W_OK):  # uv keeps its cache there
    os.environ.setdefault("UV_CACHE_DIR", str(ROOT / ".nox" / "uv-cache"))
matrix_run = MatrixRun(ROOT / "results")


@nox.session(python=False)
def cases(session: nox.Session) -> None:
    """The cases, on one small recent CPU build."""
    matrix_run.add(session, str(Project().matrix.default), "cpu")


@nox.session(name="cases-cpu", python=False, default=False)
@nox.parametrize("torch", releases("cpu"))
def cases_cpu(session: nox.Session, torch: str) -> None:
    """The cases on each release, on the CPU."""
    matrix_run.add(session, torch, "cpu")


@nox.session(name="cases-cuda", python=False, default=False)
@nox.parametrize("torch", releases("cuda"))
def cases_cuda(session: nox.Session, torch: str) -> None:
    """The cases on each CUDA release, on the GPU."""
    matrix_run.add(session, torch, "cuda")


@nox.session(name="cases-nightly", python=False, default=False)
@nox.parametrize("device", DEVICES, ids=DEVICES)
def cases_nightly(session: nox.Session, device: str) -> None:
    """The cases on the newest nightly, and then two hunts against the newest release."""
    matrix_run.add_nightly(session, device)


@nox.session(python=False, default=False)
def summary(session: nox.Session) -> None:
    """Closes a run of cases; the other sessions call it."""
    matrix_run.close(session)


@nox.session(default=False)
def tests(session: nox.Session) -> None:
    """The project's own tests."""
    session.install("-e", ".", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("pytest", *(session.posargs or ["-n", "auto", "--dist", "worksteal"]), env=BYTECODE)


@nox.session(default=False, venv_backend="uv")
def lowest(session: nox.Session) -> None:
    """The tests that use each dependency, with the lowest version of it that we declare."""
    tools = nox.project.dependency_groups(PROJECT, "test")
    # Named here too, since uv takes the lowest version only of what it is asked for directly.
    declared = PROJECT["project"]["dependencies"]
    session.install("--resolution=lowest-direct", "-e", ".", *declared, *tools)
    session.run("pytest", *(session.posargs or ["-n", "auto", "-m", "dependencies"]), env=BYTECODE)


@nox.session(default=False)
def audit(session: nox.Session) -> None:
    """Slow checks of the corpus: forks agree with fresh runs, and every check can fail."""
    session.install("-e", ".", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("pytest", "-o", "addopts=", "tests/corpus/audit", *session.posargs)


@nox.session(default=False)
def lint(session: nox.Session) -> None:
    """Style, types and layers of the code, the cases, and the safety of the workflows."""
    session.install("-e", ".", *nox.project.dependency_groups(PROJECT, "lint"))
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports", "--no-cache")
    session.run("torchcases", "lint")
    lint_workflows(session)


@nox.session(python=False, default=False)
def bench(session: nox.Session) -> None:
    """Our runner against other ways to run the same scripts and variants, on the same build."""
    for name in ("runners", "variants", "hunt", "watching"):
        script = f"benchmarks/{name}.py"
        session.run(sys.executable, script, *session.posargs, env={"PYTHONPATH": str(ROOT / "src")})
