"""Telling the warning that belongs to a case from those that its repro merely happens to show."""

import re
from collections.abc import Sequence

from torchcases.model.case import Case
from torchcases.model.judge import contains
from torchcases.model.messages import choose_fragment
from torchcases.model.observation import Observation

_DEPRECATION = re.compile(
    r"^\w*(Deprecation|Future)Warning|deprecat|(will|may) be removed|no longer maintained", re.I
)
_NOTICE = re.compile(
    r"^(Resource|Import)Warning|prototype|\bbeta\b|experimental|performance|\bslow"
    # These come from the script's own check, when it copies, prints or computes with a result.
    r"|To copy construct|requires_grad=True to a scalar|^RuntimeWarning: .* encountered in",
    re.I,
)


def shows(runs: Sequence[Observation], fragment: str) -> bool:
    return all(any(contains(warning, fragment) for warning in seen.warnings) for seen in runs)


def telling_warning(
    case: Case, runs: Sequence[Observation], of_the_fix: Sequence[str], *, always_ok: bool
) -> str:
    """A fragment of the warning that is about the case's problem, or nothing.

    `of_the_fix` holds what fixed.py showed on any release. `always_ok` says that the repro passes
    on every release, so that a warning is all that it has to show.
    """
    for warning in runs[0].warnings:
        category, _, text = warning.partition(": ")
        fragment = choose_fragment([text])
        if not fragment or not shows(runs, fragment):
            continue
        if any(_without_numbers(fragment) in _without_numbers(other) for other in of_the_fix):
            continue
        if any(contains(warning, wording) for wording in case.wordings):
            return fragment
        # An error, a crash or a hang is the symptom itself, whatever was said on the way.
        if runs[0].outcome not in ("ok", "wrong"):
            continue
        if case.kind == "user-error" and always_ok:
            return fragment
        opening = f"{category}: {fragment}"
        if _DEPRECATION.search(opening):
            if case.kind == "behaviour-change":  # it announces the change
                return fragment
        elif not _NOTICE.search(opening):
            return fragment
    return ""


def _without_numbers(text: str) -> str:
    return re.sub(r"[\d\s]+", "", text)
