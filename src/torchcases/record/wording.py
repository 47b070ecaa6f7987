"""Choosing an entry's words: its warning, and one message for a range of rewordings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from torchcases.model.case import Case
from torchcases.model.judge import contains
from torchcases.model.messages import breakdown_in, choose_fragment, is_vague
from torchcases.model.observation import Observation
from torchcases.model.timeline import Entry, entry_at
from torchcases.model.versions import TorchVersion
from torchcases.util.text import squeeze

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


_FEWEST_WORDS = 4  # in a shared fragment
_WHOLE_CLAUSE = 8  # words: a fragment so long identifies an error, whatever changed around it
_FILLERS = {
    *("a", "an", "the", "is", "are", "was", "be", "been", "being", "has", "have", "to", "of"),
    *("must", "should", "but", "got", "found", "cannot", "can", "t"),
}


def merge_rewordings(entries: Sequence[Entry], old: Sequence[Entry]) -> tuple[Entry, ...]:
    """Neighbours that differ only trivially become one. A split that `old` has is kept."""
    written = {(entry.message, entry.warns) for entry in old}
    merged: list[Entry] = []
    for entry in entries:
        is_new = not {(e.message, e.warns) for e in (*merged[-1:], entry)} <= written
        if merged and is_new and (both := _as_one(merged[-1], entry)):
            merged[-1] = both
        else:
            merged.append(entry)
    return tuple(merged)


def whole_wordings(
    entries: Sequence[Entry], old: Sequence[Entry], seen: Mapping[TorchVersion, Observation]
) -> list[str]:
    """The messages that were cut down to a shared fragment just now. `explain` needs them whole."""
    written = {entry.message for entry in old}
    found = []
    for entry in entries:
        if not entry.message or entry.message in written:
            continue
        covered = (each for version, each in seen.items() if entry_at(entries, version) is entry)
        wordings = [each.message for each in old if entry_at(entries, each.since) is entry]
        wordings += [choose_fragment([each.message]) for each in covered]
        if len(set(wordings)) > 1:
            found += [text for text in wordings if entry.message in text and text != entry.message]
    return found


def shared_fragment(one: str, other: str) -> str:
    """The longest run of words in both, if their difference is trivial; otherwise nothing."""
    one, other = squeeze(one), squeeze(other)
    ours, theirs = (re.findall(r"\w+|\W", text) for text in (one, other))
    run = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
    shared = "".join(ours[run.a : run.a + run.size]).lstrip(" .,:;)]").rstrip(" .,:;([#")
    length = len(shared.split())
    if length < _FEWEST_WORDS or is_vague(shared):
        return ""
    if not breakdown_in(one) == breakdown_in(other) == breakdown_in(shared):
        return ""
    return shared if length >= _WHOLE_CLAUSE or _only_adds_words(one, other) else ""


def _as_one(first: Entry, second: Entry) -> Entry | None:
    if replace(second, since=first.since, message=first.message, warns=first.warns) != first:
        return None
    shared = {}
    for key in ("message", "warns"):
        if getattr(first, key) != getattr(second, key):
            shared[key] = shared_fragment(getattr(first, key), getattr(second, key))
    if not all(shared.values()):
        return None
    return replace(
        first, message=shared.get("message", first.message), warns=shared.get("warns", first.warns)
    )


def _only_adds_words(one: str, other: str) -> bool:
    """Whether one has the other's words in their order. A replaced word may change the meaning."""
    fewer, more = sorted((_telling_words(one), _telling_words(other)), key=len)
    remaining = iter(more)
    return all(word in remaining for word in fewer)


def _telling_words(message: str) -> list[str]:
    """Without numbers, punctuation, C++ namespaces, plurals and torch's old terms."""
    text = re.sub(r"\w+::", "", message).lower()
    text = text.replace("variable", "tensor").replace("backend", "device")
    words = re.findall(r"\b[a-z_]\w*", text)
    return [word.removesuffix("s") for word in words if word not in _FILLERS]
