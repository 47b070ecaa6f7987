"""The few calls that the workflows make to GitHub's REST API."""

import json
import os
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from torchcases.errors import CannotRun, UsageError
from torchcases.util.http import FAILURES, describe, fetch

_PAGE = 100
_REMEDIES = {
    401: "Check GITHUB_TOKEN.",
    403: "Check the job's permissions.",
    404: "Check GITHUB_REPOSITORY and the job's permissions.",
    410: "Turn on Issues in the repository's settings: a fork starts without them.",
}


def variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise UsageError(f"{name} is not set. This command is a step of a GitHub workflow.")
    return value


@dataclass(frozen=True)
class Repository:
    url: str
    token: str = field(repr=False)

    @staticmethod
    def from_environment() -> "Repository":
        url = f"{variable('GITHUB_API_URL')}/repos/{variable('GITHUB_REPOSITORY')}"
        return Repository(url, variable("GITHUB_TOKEN"))

    def call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/{path}", data, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        request.add_header("Accept", "application/vnd.github+json")
        request.add_header("Content-Type", "application/json")
        try:
            return json.loads(fetch(request).body)
        except FAILURES as error:
            remedy = _REMEDIES.get(getattr(error, "code", 0), "Run the job again.")
            raise CannotRun(
                f"GitHub failed on {method} {self.url}/{path}: {describe(error)}. {remedy}"
            ) from None

    def pages(self, path: str, key: str = "") -> Iterator[dict[str, Any]]:
        for page in count(1):
            reply = self.call("GET", f"{path}&per_page={_PAGE}&page={page}")
            items = reply[key] if key else reply
            yield from items
            if len(items) < _PAGE:
                return

    def last_run_with(self, artifact: str, branch: str) -> int | None:
        """The newest run of our own branch that left it: a fork's pull request can leave one."""
        ours = (
            (found["created_at"], run["id"])
            for found in self.pages(f"actions/artifacts?name={artifact}", "artifacts")
            if not found["expired"]
            and (run := found["workflow_run"])["head_branch"] == branch
            and run["head_repository_id"] == run["repository_id"]
        )
        return max(ours, default=("", None))[1]
