"""What a run selects. The command, the plugin and `torchcases.run` all ask `select`."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from torchcases.errors import FileError
from torchcases.model.case import Case
from torchcases.model.load import with_tags
from torchcases.model.shard import Shard
from torchcases.project import Project
from torchcases.variants.question import Subject, Variant


@dataclass(frozen=True)
class Request:
    names: Sequence[str] = ()  # of cases and of variants
    tags: Collection[str] = ()
    with_variants: bool = False


def select(project: Project, cases: Iterable[Case], request: Request) -> list[Subject]:
    """Those of `cases` and of their variants that are to run, in all shards.

    Raises UsageError for a wrong id.
    """
    recorded = []
    for case in cases:
        if case.timelines:
            recorded.append(case)
        else:
            problem = f"has no timeline. Run `torchcases record {case.name}`."
            project.note(FileError(case.path / "case.toml", problem))
    tagged = with_tags(recorded, request.tags)
    return project.subjects(tagged, request.names, with_variants=request.with_variants)


def in_shard(subjects: Sequence[Subject], shard: Shard | None) -> list[Subject]:
    """Cases and APIs are shared out apart, so that variants move no case to another shard."""
    if shard is None:
        return list(subjects)
    cases = shard.share(each.name for each in subjects if not isinstance(each, Variant))
    apis = shard.share(each.api.name for each in subjects if isinstance(each, Variant))
    return [
        s for s in subjects if (s.api.name in apis if isinstance(s, Variant) else s.name in cases)
    ]


def digest_of_selection(subjects: Iterable[Subject]) -> str:
    """Shards that differ in this do not add up to one run."""
    parts = {each.name + "".join(map(each.digest, each.case.scripts)) for each in subjects}
    return hashlib.sha256(ascii(sorted(parts)).encode()).hexdigest()[:16]
