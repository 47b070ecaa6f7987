"""One HTTP request, tried again after a failure that may pass."""

import http.client
import urllib.error
import urllib.request
from typing import NamedTuple

import tenacity

FAILURES = (OSError, ValueError, http.client.HTTPException)


class Reply(NamedTuple):
    body: bytes
    headers: http.client.HTTPMessage
    url: str  # after redirects


def may_pass(error: BaseException) -> bool:
    if isinstance(error, urllib.error.HTTPError):
        return error.code >= 500 or error.code == 429
    return isinstance(error, FAILURES)


def fetch(request: urllib.request.Request) -> Reply:
    """Raises one of FAILURES. A POST is sent once, since one that seems to fail may have worked."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(may_pass),
        stop=tenacity.stop_after_attempt(1 if request.method == "POST" else 3),
        wait=tenacity.wait_exponential(multiplier=0.5, exp_base=4),
        reraise=True,
    )
    return retrying(_send, request)


def describe(error: Exception) -> str:
    if isinstance(error, urllib.error.HTTPError):
        return f"HTTP {error.code}"
    return str(getattr(error, "reason", error))


def _send(request: urllib.request.Request) -> Reply:
    try:
        with urllib.request.urlopen(request, timeout=60) as reply:
            return Reply(reply.read(), reply.headers, reply.url)
    except urllib.error.HTTPError as error:
        error.close()
        raise
