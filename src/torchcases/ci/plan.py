"""What each workflow runs."""

from torchcases.builds.published import releases_between
from torchcases.errors import CannotRun
from torchcases.model.matrix import load_matrix
from torchcases.report.history import Job

WORKFLOWS = {"nightly": "Nightly", "releases": "Release matrix"}


def jobs(workflow: str, device: str) -> list[Job]:
    builds = ["nightly"] if workflow == "nightly" else load_matrix().listed(device)
    return [Job(str(build), device) for build in builds]


def matrix_chores() -> list[str]:
    """A release that the matrix lacks, or the failure to find out."""
    try:
        lacking = releases_between(max(load_matrix().releases), None)
    except CannotRun as error:
        return [f"Whether matrix.toml lacks a release is unknown: {error}"]
    return [
        f"torch {version} is released, but matrix.toml lacks it. Add it, with today as its cutoff."
        for version in lacking
    ]
