"""Running the cases from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from torchcases.builds.targets import choose_targets
from torchcases.engine.engine import Engine
from torchcases.engine.settings import DEFAULT_MEMORY_GIB, Settings
from torchcases.errors import UsageError
from torchcases.model.case import DEVICES, SCRIPTS, Case
from torchcases.model.load import case_folders, cases_root, load_case, load_corpus
from torchcases.model.results import Results, Verdict
from torchcases.model.shard import Shard, known_tags, refuse_misspelt, unrecorded
from torchcases.model.suite import cases_for, default_builds, suite_of_cases
from torchcases.variants.load import Questions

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
    variables = {name: str(value) for name, value in (env or {}).items()}
    root = cases_root(cases_for(_texts(names)) if cases is None else Path(cases))
    suite = suite_of_cases(root)
    questions = Questions()
    corpus, named = questions.select(root, _texts(names))
    errors = [*corpus.errors, *filter(None, map(unrecorded, corpus.cases))]
    chosen = [case for case in corpus.cases if case.timelines]
    if wanted := set(_texts(tags)):
        refuse_misspelt(wanted, known_tags(load_corpus(case_folders(root)).cases))
        chosen = [case for case in chosen if wanted.intersection(case.tags)]
    expanded, unloadable = questions.variants(chosen if variants else [])
    expanded = list(dict.fromkeys([*expanded, *named]))
    if shard is not None:
        try:
            part = Shard.parse(shard)
        except ValueError as error:
            raise UsageError(f"{error}.") from None
        share = part.share_each((case.name for case in chosen), (v.api.name for v in expanded))
        chosen = [case for case in chosen if case.name in share]
        expanded = [variant for variant in expanded if variant.api.name in share]

    settings = Settings(jobs, fresh, threads, max_memory, variables, suite)
    engine = Engine(device, settings, discard, as_nightly, strict, repeat, shard or "", variants)
    pythons = _texts(python)
    targets = choose_targets(
        default_builds(suite, _texts(torch), pythons), pythons, device, env=variables
    )
    checks = [(case, script) for case in chosen for script in SCRIPTS]
    results = Results()
    if checks or expanded:
        results = engine.check(dict.fromkeys(targets, checks), variants=expanded)
    results.errors += map(str, [*errors, *unloadable])
    return results


def _texts(words: _Texts) -> list[str]:
    return [str(word) for word in ([words] if isinstance(words, str | os.PathLike) else words)]
