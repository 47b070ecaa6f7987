"""Findings: suspects grouped by cause, each with a script that was confirmed afresh."""

import hashlib
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from torchcases.engine.settings import Script
from torchcases.hunt import factors
from torchcases.hunt.arguments import RESPELT
from torchcases.hunt.changes import (
    ACCEPTS,
    CRASH,
    HANG,
    MEMORY,
    NO_LONGER_FINITE,
    RAISES,
    VARIES,
    WARNING,
)
from torchcases.hunt.scripts import scripts_for
from torchcases.hunt.search import SubjectSearch, Suspect
from torchcases.hunt.sides import PRELOAD, SLOW_TIMEOUT, Side, Sides
from torchcases.hunt.verdicts import Judged, judge
from torchcases.model.observation import Observation
from torchcases.model.results import Verdict
from torchcases.worker.batch import FILLING

# The worst comes first.
VERDICTS = (
    *(Verdict.REGRESSION, Verdict.FLAKY, Verdict.CHANGED, Verdict.KNOWN_BUG, Verdict.AS_EXPECTED),
    *(Verdict.RESOLVED, Verdict.REWORDED),
)
_MOST_SMALLER = 6  # draws that are judged anew
_MOST_TRIES = 3  # suspects for which a script is written, before a finding is given up
_HANG_LIMIT = 30.0


@dataclass
class HuntFinding:
    id: str
    change: str
    verdict: Verdict
    good: str
    bad: str
    reason: str
    when: str  # what the script's call has off its default
    script: str
    apis: list[str] = field(default_factory=list)

    def fails(self, strict: bool) -> bool:
        return _fails(self.verdict, strict)


class Findings:
    def __init__(self, *, strict: bool, ruled: Container[str]) -> None:
        self._strict, self._ruled = strict, ruled
        self.confirmed: dict[str, HuntFinding] = {}
        self._tries: dict[str, int] = {}

    @property
    def unconfirmed(self) -> list[str]:
        return sorted(self._tries.keys() - self.confirmed.keys())

    def would_fail(self, name: str, verdict: Verdict) -> bool:
        return name not in self._ruled and _fails(verdict, self._strict)

    def add(self, search: SubjectSearch, suspects: Sequence[Judged]) -> Iterator[HuntFinding]:
        """Gives those that are new, or worse than they were."""
        for judged in sorted(suspects, key=_rank):
            name = id_of(judged, search.programs.subject.entry)
            known = self.confirmed.get(name)
            is_worse = not known or VERDICTS.index(judged.verdict) < VERDICTS.index(known.verdict)
            if is_worse and self._tries.get(name, 0) < _MOST_TRIES:
                fails = self.would_fail(name, judged.verdict)
                if found := _confirmed(name, search, judged, fails):
                    found.apis = known.apis if known else []
                    self.confirmed[name] = known = found
                    yield found
                else:
                    self._tries[name] = self._tries.get(name, 0) + 1
            api = search.programs.spelling_of(judged.draw)
            if known and api not in known.apis:
                known.apis.append(api)

    def add_if_still_true(self, earlier: Sequence[HuntFinding], sides: Sides) -> None:
        """Another seed may not draw an earlier finding again, so its script is run."""
        for finding in earlier:
            good, bad = (
                _observe(finding.script, side, finding.change, fresh=True).outcome
                for side in (sides.good, sides.bad)
            )
            if good == "ok" and bad != "ok":
                self.confirmed[finding.id] = finding


def id_of(judged: Judged, entry: str) -> str:
    """A message names its own cause, in whichever API. Anything else is told by its entry.

    A subject that is handed functions stands for as many entries. A new NaN or infinity seldom has
    the cause of a new number, and would hide behind it. What shares memory after a converter is
    that converter's doing, and one parser reads a parameter's spelling for every API.
    """
    change = judged.change
    is_harmless = change.kind == ACCEPTS and judged.verdict is Verdict.REWORDED
    if change.kind in (RAISES, WARNING) or is_harmless:
        return f"{change.kind}-{_digest(change.gist)}"
    chosen = dict(judged.draw.choices)
    if change.kind == MEMORY and chosen.get(factors.CONTEXT) in factors.SLOW_CONTEXTS:
        return f"{change.kind}-{chosen[factors.CONTEXT]}-{change.fact}"
    if change.kind != VARIES and (spelling := _spelling(judged)):
        return f"{change.kind}-{spelling}"
    arguments = factors.arguments_in(chosen)
    parts = [change.kind, entry]
    if functions := [each for each in arguments.values() if each.startswith("lambda")]:
        parts.append(_digest(functions[0])[:4])
    if change.gist == NO_LONGER_FINITE and change.kind != VARIES:
        parts.append("nonfinite")
    return "-".join(parts)


def _spelling(judged: Judged) -> str:
    """Such as `stride-as-torch.tensor`, or nothing if no argument is respelt."""
    arguments = factors.arguments_in(dict(judged.draw.choices)).items()
    matches = ((name, RESPELT.fullmatch(value)) for name, value in arguments)
    return next((f"{name}-as-{match['spelling']}" for name, match in matches if match), "")


def _digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:8]


def _fails(verdict: Verdict, strict: bool) -> bool:
    """A run fails for a bug that is gone, so that someone records it. A hunt has no record."""
    return verdict is not Verdict.RESOLVED and verdict.fails(strict)


def _rank(judged: Judged) -> tuple[int, int, bool]:
    choices = judged.draw.choices
    return VERDICTS.index(judged.verdict), len(choices), factors.is_extreme(choices)


def _confirmed(name: str, search: SubjectSearch, first: Judged, fails: bool) -> HuntFinding | None:
    for judged in _smallest_first(search, first):
        for script in scripts_for(search, judged):
            if not judged.has_an_answer or _holds(script, search, judged, fails):
                change, when = judged.change, factors.in_words(first.draw.choices)
                facts = change.kind, judged.verdict, change.good, change.bad, judged.reason
                return HuntFinding(name, *facts, when, script)
    return None


def _smallest_first(search: SubjectSearch, judged: Judged) -> Iterator[Judged]:
    if judged.change.kind not in (VARIES, HANG):
        smaller = islice(search.smaller(Suspect(judged.draw, judged.change)), _MOST_SMALLER)
        alike = (each for each in judge(search, list(smaller)) if each.verdict is judged.verdict)
        yield from islice((each for each in alike if each.change.kind == judged.change.kind), 1)
    yield judged


def _holds(script: str, search: SubjectSearch, judged: Judged, fails: bool) -> bool:
    """Forks come first, since they are quick. They suffice for a finding that does not fail."""
    for fresh in (False, True) if fails else (False,):
        if not _fails_alike(_observe(script, search.sides.bad, judged.change.kind, fresh), judged):
            return False
        seen = _observe(script, search.sides.good, judged.change.kind, fresh)
        if seen.outcome != "ok" or seen.fault:
            return False
    return True


def _observe(text: str, side: Side, kind: str, fresh: bool) -> Observation:
    limit = _HANG_LIMIT if kind == HANG else 2 * SLOW_TIMEOUT
    script = Script(Path("finding.py"), limit, preload=PRELOAD, preloads_on_nightly=True, text=text)
    if kind == VARIES:  # its script asks for this, since unset memory may be zeros
        script = replace(script, default_env=(("MALLOC_PERTURB_", str(FILLING)),))
    return side.runner.observe(script, fresh=fresh)


def _fails_alike(seen: Observation, judged: Judged) -> bool:
    kind, bad = judged.change.kind, judged.change.answers[1]
    if kind in (CRASH, HANG):
        return seen.outcome == kind
    if kind == RAISES or (kind == ACCEPTS and bad.outcome == "raises"):
        return seen.outcome in ("raises", "wrong") and seen.type == bad.type
    return seen.outcome == "wrong" and seen.message.startswith("expected ")
