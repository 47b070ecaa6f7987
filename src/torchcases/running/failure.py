"""One surprise, with all that is needed to act on it."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from textwrap import indent

from torchcases.errors import shown
from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME
from torchcases.model.results import BuildRecord, Result
from torchcases.model.versions import parse_version
from torchcases.project import built_in
from torchcases.util.text import printable
from torchcases.variants.groups import and_the_rest
from torchcases.variants.question import Subject


def describe_build(build: BuildRecord, device: str) -> str:
    facts = [
        build.origin,
        build.commit and f"commit {build.commit[:10]}",
        build.python and f"Python {build.python}",
        build.numpy and f"numpy {build.numpy}",
    ]
    if BY_NAME[device].is_nvidia:
        facts += [build.cuda and f"CUDA {build.cuda}", build.cudnn and f"cuDNN {build.cudnn}"]
    facts.append(build.gpu if BY_NAME[device].is_gpu else build.cpu)
    known = ", ".join(filter(None, facts))
    return f"torch {build.version} on {device}" + (f" ({known})" if known else "")


def _cases_flag(case: Case) -> list[str]:
    return [] if case.path.parent == built_in("cases") else ["--cases", shown(case.path.parent)]


def _explain(subject: Subject, result: Result, build: BuildRecord, device: str, rerun: str) -> str:
    seen = result.observed
    assert seen is not None
    case = subject.case
    script = shown(case.script(result.script))
    if subject is not case:
        script = shlex.join(["torchcases", "show", subject.name, *_cases_flag(case)])
    rows = [
        ("case", subject.title),
        ("script", script),
        ("expected", result.expected),
        ("observed", seen.describe(400)),
        ("the fix", result.control),
        *(("warned", warning) for warning in seen.warnings[:3]),
        ("note", result.note),
        ("build", describe_build(build, device)),
        ("packages", " ".join(build.packages)),
        *(("source", source) for source in case.sources),
        ("rerun", rerun),
    ]
    lines = [f"{result.verdict}: {result.reason}", ""]
    lines += [f"  {name:<9} {value}" for name, value in rows if value]
    if seen.traceback:
        lines += ["", indent(seen.traceback.rstrip(), "  ")]
    if seen.output.strip():
        # The bar keeps a line of output from being read as a command to the CI runner.
        lines += ["", "  Output:", indent(seen.output.rstrip(), "  | ", lambda _: True)]
    return printable("\n".join(lines))


def explain_surprises(
    subjects: Sequence[Subject],
    surprises: Sequence[Result],
    build: BuildRecord,
    device: str,
    flags: Sequence[str],
) -> str:
    """The first surprise in full, and the names of the others."""
    first, *others = sorted(surprises, key=lambda r: not (r.observed and r.observed.fresh))
    subject = next(each for each in subjects if each.name == first.case)
    first = replace(first, reason=first.reason + and_the_rest([r.case for r in surprises]))
    rerun = shlex.join(["torchcases", "run", subject.name, *_cases_flag(subject.case), *flags])
    text = _explain(subject, first, build, device, rerun)
    return text + "".join(printable(f"\n  also      {each.case}") for each in others)


def commits_link(older: BuildRecord, newer: BuildRecord, released: tuple[bool, bool]) -> str:
    """The page of commits between two builds, or nothing if one does not say what it was made of.

    A release goes by its tag, since a repackaged one may record a commit that PyTorch never had.
    """
    refs = [
        f"v{parse_version(build.version)}" if tagged else build.commit or ""
        for build, tagged in zip((older, newer), released, strict=True)
    ]
    if refs[0] == refs[1] or not all(re.fullmatch(r"v[\d.]+|[0-9a-f]{6,40}", ref) for ref in refs):
        return ""
    return f"https://github.com/pytorch/pytorch/compare/{refs[0]}...{refs[1]}"
