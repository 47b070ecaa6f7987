"""How a check is run: its device, its threads and its variables."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace

from torchcases.model.devices import BY_NAME, CPU, Device
from torchcases.util.text import URL_CREDENTIALS

Variables = tuple[tuple[str, str], ...]

HIDDEN = "<secret>"
_SECRET_NAME = re.compile(
    r"(TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|PWD|KEY|CREDENTIAL|AUTH(ORIZATION)?|COOKIE|WEBHOOK)S?"
    r"(?![A-Z])|(?<![A-Z])(PAT|DSN|JWT)(?![A-Z])",
    re.I,
)
# A URL's user and password or its query, and the tokens of well-known services.
_SECRET_PART = re.compile(
    URL_CREDENTIALS + r"|(?<=\?)\S*=\S+|\b(?:hf_|gh[pousr]_|github_pat_|sk-|AKIA)[\w-]{16,}"
)


@dataclass(frozen=True)
class Condition:
    """How a check is run. Results under different conditions are never compared."""

    device: Device = CPU
    threads: int = 1
    env: Variables = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "env", tuple(sorted(dict(self.env).items())))

    @property
    def variables(self) -> dict[str, str]:
        """What a script's process gets for this condition."""
        return dict(self.device.variables) | thread_variables(self.threads) | dict(self.env)

    @property
    def flags(self) -> list[str]:
        """The flags that ask for its threads and variables again."""
        threads = [f"--threads={self.threads}"] if self.threads != 1 else []
        return threads + [f"--env={name}={value}" for name, value in self.env]

    @property
    def name(self) -> str:
        """Such as `cpu` or `cpu --threads=2`. `named` is the inverse."""
        return shlex.join([self.device.name, *self.flags])

    @staticmethod
    def named(name: str) -> Condition:
        """Raises ValueError."""
        device, *flags = shlex.split(name)
        if device not in BY_NAME:
            raise ValueError(f"unknown device {device!r}")
        condition = Condition(BY_NAME[device])
        for flag, value in (each.split("=", 1) for each in flags):
            if flag == "--threads":
                condition = replace(condition, threads=int(value))
            elif flag == "--env":
                variable, setting = value.split("=", 1)
                condition = replace(condition, env=(*condition.env, (variable, setting)))
            else:
                raise ValueError(f"unknown flag {flag!r}")
        return condition

    def with_threads(self, threads: int | None) -> Condition:
        """A case's own thread count overrides both the run's and the run's variables for it."""
        if threads is None:
            return self
        env = tuple(pair for pair in self.env if pair[0] not in thread_variables(threads))
        return replace(self, threads=threads, env=env)

    def with_defaults(self, variables: Iterable[tuple[str, str]]) -> Condition:
        """Also `variables`, except those that are set already."""
        return replace(self, env=(*variables, *self.env))

    @property
    def secrets(self) -> list[str]:
        found: list[str] = []
        for name, value in self.env:
            found += [value] if _SECRET_NAME.search(name) else _SECRET_PART.findall(value)
        return found

    def without_secrets(self) -> Condition:
        """The form that may be shown or written, since results get published."""
        env = tuple(
            (name, HIDDEN if _SECRET_NAME.search(name) else _SECRET_PART.sub(HIDDEN, value))
            for name, value in self.env
        )
        return replace(self, env=env)


def thread_variables(threads: int) -> dict[str, str]:
    names = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    # Otherwise MKL, and torch after it, stops at the number of physical cores.
    return dict.fromkeys(names, str(threads)) | {"MKL_DYNAMIC": "FALSE"}
