"""What a finished search found, and what it could not tell."""

import datetime
from collections.abc import Iterator, Sequence

from torchcases.bisect.behaviour import alike
from torchcases.bisect.search import Search
from torchcases.builds.nightly import night_of
from torchcases.engine.certainty import CONFIRMATIONS
from torchcases.running.failure import commits_link, describe_build
from torchcases.util.text import count, printable, shorten


def describe(search: Search, caveats: Sequence[str], sweep: str) -> str:
    older, newer = search.ends
    words = ("last good", "first bad") if older is search.good else ("last bad", "first good")
    lines = []
    for word, end, other in zip(words, search.ends, (newer, older), strict=True):
        lines += [f"{word}: {end.version}", f"  {end.seen.describe()}"]
        own = (text for text in end.seen.warnings if text not in other.seen.warnings)
        lines += [f"  warns: {shorten(text, 200)}" for text in own]
        lines.append(f"  {describe_build(end.build, search.subject.device)}")
    released = older.candidate.released, newer.candidate.released
    if link := commits_link(older.build, newer.build, released):
        lines.append(f"commits: {link}")
    elif older.build.commit and older.build.commit == newer.build.commit:
        lines.append("commits: both builds have the same one, so look at how they were built")
    else:
        lines.append("commits: unknown, since a build does not record its own")
    if search.outputs:
        lines += search.outputs.describe(search.good.version, search.bad.version)
    lines += ["", *caveats, *_caveats(search)]
    runs = f"at least {CONFIRMATIONS}" if search.outputs else CONFIRMATIONS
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
