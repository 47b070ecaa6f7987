"""Running the cases from Python."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from torchcases.engine.engine import Engine
from torchcases.engine.settings import DEFAULT_MEMORY_GIB, Settings
from torchcases.errors import UsageError
from torchcases.model.case import DEVICES, Case
from torchcases.model.load import known_tags, refuse_misspelt
from torchcases.model.results import Results, Verdict
from torchcases.model.shard import Shard
from torchcases.project import Project
from torchcases.running.selection import Request, digest_of_selection, in_shard, select

__all__ = ["Case", "Results", "Verdict", "load_case", "run"]

_Text = str | os.PathLike[str]
_Texts = _Text | Iterable[_Text]


def run(
    names: _Texts = (),
    *,
    cases: _Text | None = None,
    torch: _Texts = (),
    python: _Texts = (),
    device: str = "cpu",
    variants: bool = False,
    tags: _Texts = (),
    shard: str | None = None,
    threads: int = 1,
    env: Mapping[str, str] | None = None,
    as_nightly: bool = False,
    strict: bool = False,
    repeat: int = 1,
    fresh: bool = False,
    jobs: int | None = None,
    max_memory: float = DEFAULT_MEMORY_GIB,
    discard: bool = False,
) -> Results:
    """Run the named cases, or all, on each build. The arguments are the flags of `torchcases run`.

    There is one run for each build, and `exit_code` is what the command would exit with. A case
    that does not load is in `errors`, and a build that cannot be used has an `error`. A request
    that makes no sense, or for which no build can be chosen, raises `torchcases.errors.Error`.
    """
    if device not in DEVICES:
        raise UsageError(f"device cannot be {device!r}. Choose from: {', '.join(DEVICES)}.")
    for name, number in {"threads": threads, "repeat": repeat, "jobs": jobs}.items():
        if number is not None and (type(number) is not int or number < 1):
            raise UsageError(f"{name} is {number!r}. Give a whole number above 0.")
    if not isinstance(env or {}, Mapping):
        raise UsageError(f'env is {env!r}. Give a dict, such as {{"NAME": "value"}}.')
    if not isinstance(max_memory, int | float) or not 0 < max_memory < float("inf"):
        raise UsageError(f"max_memory is {max_memory!r}. Give a number of GiB above 0.")
    try:
        share = None if shard is None else Shard.parse(str(shard))
    except ValueError as error:
        raise UsageError(f"{error}.") from None
    request = Request(_texts(names), _texts(tags), variants)
    project = Project.of_user(None if cases is None else Path(cases), request.names)
    if request.tags:  # in a project of its own, since a bad case that was not named is no error
        refuse_misspelt(request.tags, known_tags(Project(project.root).cases()))
    subjects = select(project, project.cases(request.names), request)

    variables = {name: str(value) for name, value in (env or {}).items()}
    settings = Settings(jobs, fresh, threads, max_memory, variables, project.suite)
    engine = Engine(device, settings, discard, as_nightly, strict, repeat, shard or "", variants)
    if share:
        engine = replace(engine, selection=digest_of_selection(subjects))
        subjects = in_shard(subjects, share)
    targets = engine.targets(project.matrix, _texts(torch), _texts(python))
    results = engine.check(dict.fromkeys(targets, subjects)) if subjects else Results()
    results.errors += map(str, project.errors)
    return results


def load_case(folder: _Text) -> Case:
    """Read one case. Raises `torchcases.errors.Error` if its files are bad."""
    return Project().load(Path(folder))


def _texts(words: _Texts) -> list[str]:
    found = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    for word in found:
        if not isinstance(word, str | os.PathLike):
            # As a number, 2.10 would be 2.1.
            raise UsageError(f"{word!r} is neither text nor a path. Put it in quotes.")
    return list(map(str, found))
