"""Nightlies and release candidates: builds that come and go on PyTorch's own indexes."""

import datetime
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from torchcases.builds.build import Build
from torchcases.builds.recipe import Recipe, index_tag
from torchcases.builds.store import Store
from torchcases.errors import CannotRun, NoSuchBuild, UsageError
from torchcases.model.matrix import Matrix
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.text import count, without_credentials

DEFAULT_INDEXES = {
    "nightly": "https://download.pytorch.org/whl/nightly",
    "rc": "https://download.pytorch.org/whl/test",
}
DEFAULT_MAX_AGE = 3
KEPT = 3  # nightlies and release candidates that stay in the cache


@dataclass(frozen=True)
class IndexedBuild:
    """One version on an index, and how to install it here."""

    version: TorchVersion
    recipe: Recipe


@dataclass(frozen=True)
class Channel:
    name: str  # "nightly" or "rc"
    index: str
    pythons: tuple[tuple[str, str, str], ...]  # version, what to install it from, numpy; best first
    latest_release: TorchVersion

    @staticmethod
    def of(name: str, device: str, matrix: Matrix) -> "Channel":
        setting = f"TORCHCASES_{name.upper()}_INDEX"
        index = (os.environ.get(setting) or DEFAULT_INDEXES[name]).strip().rstrip("/")
        if not _is_web_address(index):
            raise UsageError(
                f"{setting} is {without_credentials(index)!r}, which is not an http(s) address. "
                f"Give one such as {DEFAULT_INDEXES[name]}."
            )
        tag = index_tag(device)
        return Channel(
            name, f"{index.removesuffix(f'/{tag}')}/{tag}", _pythons(matrix), matrix.latest
        )

    def __str__(self) -> str:
        return without_credentials(self.index)

    def offers(self) -> list[IndexedBuild]:
        """What this machine can install, oldest first. Never empty."""
        from torchcases.builds.index import supported_tags, wheels  # slow to import

        listed = wheels(self.index)
        if not listed:
            raise CannotRun(
                f"{self} lists no torch wheel. Check TORCHCASES_{self.name.upper()}_INDEX."
            )
        wanted = [w for w in listed if bool(night_of(w.version)) == (self.name == "nightly")]
        if not wanted:
            raise CannotRun(
                f"{self} offers no {self.name} build: its newest torch is "
                f"{max(w.version for w in listed)}, which is not one. "
                f"Check TORCHCASES_{self.name.upper()}_INDEX."
            )
        found: dict[TorchVersion, IndexedBuild] = {}
        for version, python, numpy in self.pythons:
            supported = supported_tags(version)
            for wheel in (wheel for wheel in wanted if wheel.tags & supported):
                recipe = Recipe(str(wheel.version), self.index, python, numpy, wheel=wheel.url)
                found.setdefault(wheel.version, IndexedBuild(wheel.version, recipe))
        if not found:
            tried = ", ".join(version for version, _, _ in self.pythons)
            raise CannotRun(
                f"{self} has no {self.name} wheel for this platform and Python {tried}. "
                "Point TORCHCASES_NIGHTLY_PYTHON at a Python that it has wheels for."
            )
        return sorted(found.values(), key=lambda offer: (offer.version.night or 0, offer.version))


@dataclass(frozen=True)
class ChannelTarget:
    """The newest build of a channel, or the nightly of one date."""

    label: str
    channel: Channel
    night: datetime.date | None = None
    version: TorchVersion | None = None
    max_age: int | None = None
    # Chosen once, so that a nightly published in the middle of a run does not split it.
    _chosen: list[IndexedBuild] = field(default_factory=list, compare=False, repr=False)

    @staticmethod
    def of(offer: IndexedBuild, channel: Channel) -> "ChannelTarget":
        return ChannelTarget(str(offer.version), channel, _chosen=[offer])

    @property
    def flags(self) -> tuple[str, ...]:
        # Tomorrow, `nightly` is another build.
        dated = self._chosen and self.channel.name == "nightly"
        return "--torch", str(self._chosen[0].version) if dated else self.label

    @property
    def offer(self) -> IndexedBuild:
        if not self._chosen:
            offers = self.channel.offers()
            self._chosen.append(self._dated(offers) if self.night else self._newest(offers))
        return self._chosen[0]

    @contextmanager
    def acquire(self, *, discard: bool = False) -> Iterator[Build]:
        store, recipe = Store(), self.offer.recipe
        if self.channel.name == "rc":  # each candidate replaces the last, under the same name
            from torchcases.builds.index import revision

            recipe = replace(recipe, revision=revision(recipe.wheel))
        if not store.has(recipe):
            store.trim(KEPT - 1)
        with store.use(recipe, discard=discard) as python:
            yield Build(python, recipe.origin, managed=True, fresh=True)

    def _newest(self, offers: list[IndexedBuild]) -> IndexedBuild:
        version = offers[-1].version
        if night := night_of(version):
            age = (datetime.datetime.now(datetime.UTC).date() - night).days
            if self.max_age is not None and age > self.max_age:
                raise CannotRun(
                    f"the nightly index is stale: the newest on {self.channel} is {version}, "
                    f"{count(age, 'day')} old, and the limit is {self.max_age}. If its CUDA tag "
                    "was retired, set TORCHCASES_CUDA_TAG; TORCHCASES_NIGHTLY_MAX_AGE is the limit."
                )
        elif version <= self.channel.latest_release:
            raise NoSuchBuild(
                f"there is no release candidate now: the newest on {self.channel} is {version}, "
                "which has been released. Use --torch latest or --torch nightly."
            )
        return offers[-1]

    def _dated(self, offers: list[IndexedBuild]) -> IndexedBuild:
        nights = {night_of(offer.version) or datetime.date.min: offer for offer in offers}
        exact = next((offer for offer in offers if offer.version == self.version), None)
        night = self.night or datetime.date.min
        if found := exact if self.version else nights.get(night):
            return found
        nearest = nights[min(nights, key=lambda other: abs(other - night))].version
        raise NoSuchBuild(
            f"{self.channel} has no nightly {self.version or f'of {night}'}. It lists "
            f"{min(nights)} to {max(nights)}, and the nearest is {nearest}."
        )


def channel_target(word: str, device: str, matrix: Matrix) -> ChannelTarget | None:
    """The target for `nightly`, `rc`, `nightly-2026-12-24` or `2.17.0.dev20261224`, else None."""
    if word in DEFAULT_INDEXES:
        return ChannelTarget(word, Channel.of(word, device, matrix), max_age=_max_age())
    version = None
    if word.startswith("nightly-"):
        night = _date(word.removeprefix("nightly-"))
    else:
        try:
            version = parse_version(word)
        except ValueError:
            return None
        if version.night is None:
            return None
        night = night_of(version)
    if night is None:
        raise UsageError(
            f"{word!r} does not name a night. Write nightly-2026-12-24 or 2.17.0.dev20261224."
        )
    label = str(version or f"nightly-{night}")
    return ChannelTarget(label, Channel.of("nightly", device, matrix), night, version)


def night_of(version: TorchVersion) -> datetime.date | None:
    return _date(str(version.night))


def _date(text: str) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        return None


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _max_age() -> int:
    text = os.environ.get("TORCHCASES_NIGHTLY_MAX_AGE") or str(DEFAULT_MAX_AGE)
    if not text.isdecimal():
        raise UsageError(
            f"TORCHCASES_NIGHTLY_MAX_AGE is {text!r}. Give a whole number of days, such as 3."
        )
    return int(text)


def _pythons(matrix: Matrix) -> tuple[tuple[str, str, str], ...]:
    """The Python and numpy of the newest release come first, so that only torch differs."""
    pairs: dict[str, tuple[str, str, str]] = {}
    for release in reversed(list(matrix.releases.values())):
        minor = ".".join(release.python.split(".")[:2])
        pairs.setdefault(minor, (minor, release.python, release.numpy))
    if not (name := os.environ.get("TORCHCASES_NIGHTLY_PYTHON")):
        return tuple(pairs.values())
    python = os.path.abspath(shutil.which(name) or name)
    try:
        said = subprocess.run([python, "-V"], capture_output=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = b""
    if not (found := re.match(rb"Python (3\.\d+)", said)):
        raise UsageError(
            f"TORCHCASES_NIGHTLY_PYTHON is {name!r}, which is not a working Python. "
            "Give the path of one, or unset it."
        )
    minor = found[1].decode()
    return ((minor, python, pairs[minor][2] if minor in pairs else "2.*"),)
