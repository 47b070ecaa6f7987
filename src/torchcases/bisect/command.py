"""`bisect`: from a script, a case or a variant to the two builds between which it changed."""

import datetime
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from torchcases.bisect import candidates
from torchcases.bisect.search import Experiment, Search, alike
from torchcases.builds.gpu import require_gpu
from torchcases.builds.nightly import night_of
from torchcases.builds.resolve import IndexFailure
from torchcases.engine.certainty import CONFIRMATIONS, GUARDED
from torchcases.engine.engine import Engine
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, UsageError, shown
from torchcases.model.devices import BY_NAME
from torchcases.model.matrix import Matrix
from torchcases.running.failure import commits_link, describe_build
from torchcases.util.text import count, printable, shorten
from torchcases.variants.question import Subject


def experiment_on(subject: Subject, which: str, engine: Engine) -> Experiment:
    """`which` is one of its scripts."""
    case, device = subject.case, engine.device
    if device not in case.devices:
        raise UsageError(f"{subject.name} is for {case.devices[0]} only. Add --device for that.")
    is_erratic = any(span.is_erratic_bug for span in subject.timeline(device))
    script = replace(Script.of(subject, which), default_env=GUARDED if is_erratic else ())
    return Experiment(script, engine, subject.needs)


def bisect(experiment: Experiment, ends: tuple[str, str], matrix: Matrix, sweep: str) -> str:
    """What it found. `ends` is good then bad, and `sweep` is a command that shows every change."""
    device = experiment.engine.device
    if BY_NAME[device].is_nvidia:
        require_gpu()
    good, bad = (candidates.named(word, device, matrix) for word in ends)
    if good.version == bad.version:
        raise UsageError(f"--good and --bad are both {good.version}. Give two different builds.")
    low, high = sorted((good, bad), key=lambda candidate: candidate.version)
    between = candidates.listed(low, high, device, matrix)
    between += candidates.nights(low, high, device, matrix)
    caveats = []
    with Search(experiment) as search:
        search.start(good, bad)
        search.narrow(between)
        older, newer = search.ends
        try:
            search.narrow(candidates.patches(older.candidate, newer.candidate, device, matrix))
        except IndexFailure:
            raise
        except CannotRun as error:
            caveats.append(f"Patch releases between these two were not searched: {error}")
        search.confirm()
        return describe(search, caveats, sweep)


def sweep_advice(experiment: Experiment, name: str, own_flags: Sequence[str]) -> str:
    condition = experiment.engine.settings.condition(experiment.engine.device).without_secrets()
    script = experiment.script
    flags = [*condition.device.flags, *condition.flags, *own_flags]
    if script.text:
        which = ["--script", script.path.stem]
        show = shlex.join(["torchcases", "show", name, *which])
        return f"{show} > a.py && {shlex.join(['torchcases', 'sweep', 'a.py', *flags])}"
    return shlex.join(["torchcases", "sweep", *([shown(script.path)] if name else []), *flags])


def describe(search: Search, caveats: Sequence[str], sweep: str) -> str:
    older, newer = search.ends
    words = ("last good", "first bad") if older is search.good else ("last bad", "first good")
    lines = []
    for word, end, other in zip(words, search.ends, (newer, older), strict=True):
        lines += [f"{word}: {end.version}", f"  {end.seen.describe()}"]
        own = (text for text in end.seen.warnings if text not in other.seen.warnings)
        lines += [f"  warns: {shorten(text, 200)}" for text in own]
        lines.append(f"  {describe_build(end.build, search.experiment.engine.device)}")
    released = older.candidate.released, newer.candidate.released
    if link := commits_link(older.build, newer.build, released):
        lines.append(f"commits: {link}")
    elif older.build.commit and older.build.commit == newer.build.commit:
        lines.append("commits: both builds have the same one, so look at how they were built")
    else:
        lines.append("commits: unknown, since a build does not record its own")
    if search.follower:
        lines += search.follower.describe(search.good.version, search.bad.version)
    if broken := search.bad.seen.broken_since(search.good.seen):
        lines += [f"These pass on {search.good.version}, and fail on {search.bad.version}:"]
        lines += [f"  {test}" for test in broken]
    lines += ["", *caveats, *_caveats(search)]
    runs = f"at least {CONFIRMATIONS}" if search.follower else CONFIRMATIONS
    lines.append(
        f"Tried {count(search.tried, 'build')}, and confirmed both ends in "
        f"{runs} more fresh interpreters each."
    )
    lines.append(f"This assumes one transition in the range. For more, use `{sweep}`.")
    return printable("\n".join(lines))


def _caveats(search: Search) -> Iterator[str]:
    older, newer = (end.version for end in search.ends)
    for version, why in sorted(search.unusable.items()):
        if older < version < newer:
            yield f"The change may have come with {version}, which could not be tried: {why}"
    makers = [end.build.origin for end in search.ends]
    if search.experiment.is_timed and makers[0] != makers[1]:
        yield f"The builds are {makers[0]}'s and {makers[1]}'s, whose libraries differ in speed."
    before, after = (dict(p.split("==") for p in end.build.packages) for end in search.ends)
    moved = [
        f"{n} {before[n]} to {after[n]}" for n in before if before[n] != after.get(n, before[n])
    ]
    if moved:
        yield f"The cause may be a package that differs too: {shorten(', '.join(moved), 300)}."
    first, last = night_of(older), night_of(newer)
    if first and last:
        days = (first + datetime.timedelta(n) for n in range(1, (last - first).days))
        tried = set(map(night_of, search.unusable))
        if missing := [str(day) for day in days if day not in tried]:
            yield f"The index has no nightly for {shorten(', '.join(missing), 200)}."
    elif first or last:
        yield "The index has no nightly between these two: it keeps only the recent ones."
    if not alike(search.bad.seen, search.sought.seen):
        yield (
            f"{search.sought.version} does something else again: {search.sought.seen.describe()}. "
            f"To find that change, use --good {search.bad.version}."
        )
