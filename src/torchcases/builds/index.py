"""Which torch builds an index has: PyPI, or one that is laid out as PyTorch's is."""

import base64
import time
import urllib.request
from dataclasses import dataclass
from html.parser import HTMLParser
from urllib.parse import unquote, urljoin, urlsplit

from packaging import tags
from packaging.utils import parse_wheel_filename

from torchcases import __version__
from torchcases.builds.install import newest_release
from torchcases.builds.recipe import recipes_for
from torchcases.errors import CannotRun
from torchcases.model.matrix import SOURCES, Matrix
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.http import FAILURES, Reply, describe, fetch, may_pass
from torchcases.util.text import without_credentials


@dataclass(frozen=True)
class Wheel:
    version: TorchVersion
    url: str
    tags: frozenset[tags.Tag]


def wheels(index: str) -> list[Wheel]:
    """The torch wheels of `index`, whose last part is a tag such as cpu or cu132."""
    page = f"{index}/torch/"
    body, _, final = _fetch(page, "GET")
    # Relative links keep the credentials of the address that was given, unless it has moved.
    base = page if final == without_credentials(page) else final
    parser = _Links()
    parser.feed(body.decode("utf-8", "replace"))
    found = []
    for link in parser.links:
        try:
            url = urljoin(base, link)
            filename = unquote(urlsplit(url).path.rpartition("/")[2])
            name, version, _, supported = parse_wheel_filename(filename)
            # The page of one tag also lists wheels that belong to others.
            ours = version.local in (None, index.rpartition("/")[2])
            if name == "torch" and ours and url.startswith(("http://", "https://")):
                found.append(Wheel(parse_version(str(version)), url, supported))
        except ValueError:
            continue
    return found


def supported_tags(python: str) -> frozenset[tags.Tag]:
    """What a CPython of that version can install on this machine."""
    major, minor = map(int, python.split(".")[:2])
    abi = f"cp{major}{minor}"
    native = tags.cpython_tags((major, minor), abis=[abi, f"{abi}m"])
    return frozenset([*native, *tags.compatible_tags((major, minor), abi)])


def revision(url: str) -> str:
    """Text that changes when the file is replaced under the same name."""
    if digest := urlsplit(url).fragment:
        return digest
    headers = _fetch(url, "HEAD")[1]
    return headers.get("ETag") or headers.get("Last-Modified") or f"unknown {time.time_ns()}"


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = dict(attrs)
        if tag == "a" and (link := found.get("href")) and "data-yanked" not in found:
            self.links.append(link)


def _fetch(url: str, method: str) -> Reply:
    public = without_credentials(url)
    request = urllib.request.Request(public, method=method)
    request.add_header("User-Agent", f"torchcases/{__version__}")
    if (parts := urlsplit(url)).username:
        secret = unquote(f"{parts.username}:{parts.password or ''}").encode()
        request.add_unredirected_header(
            "Authorization", f"Basic {base64.b64encode(secret).decode()}"
        )
    try:
        return fetch(request)
    except FAILURES as error:
        if may_pass(error):
            raise CannotRun(
                f"cannot reach the index at {public}: {describe(error)}. "
                "Check the network, any proxy, and the index's address."
            ) from None
        # PyTorch's index answers 403 for a folder that does not exist.
        raise CannotRun(
            f"the index answers {describe(error)} for {public}. Check the index's address, and "
            "for CUDA that TORCHCASES_CUDA_TAG names a tag that is still built."
        ) from None


def releases_between(
    low: TorchVersion, high: TorchVersion | None, matrix: Matrix, device: str = "cpu"
) -> list[TorchVersion]:
    """The releases after `low` and before `high`, oldest first. Raises CannotRun."""
    source = recipes_for(low, device, matrix)[0].source
    if source in SOURCES:
        found = _on_pypi(low, high, matrix)
    else:
        found = {wheel.version for wheel in wheels(source) if wheel.version.night is None}
    return sorted(v for v in found if low < v and (high is None or v < high))


def _on_pypi(low: TorchVersion, high: TorchVersion | None, matrix: Matrix) -> set[TorchVersion]:
    # A release is found only through a Python that it has wheels for.
    ends = [matrix.nearest(low), matrix.nearest(high)] if high else matrix.releases.values()
    pythons = sorted({tuple(map(int, release.python.split(".")[:2])) for release in ends})
    found = set()
    for major, minor in pythons[-2:]:
        below = f",<{high}" if high else ""
        while version := newest_release(f">{low}{below}", f"{major}.{minor}"):
            found.add(version)
            below = f",<{version}"
    return found
