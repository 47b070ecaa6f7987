"""The known silent bugs that a user's own build was seen to have."""

from collections.abc import Sequence

from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME
from torchcases.model.results import Result, Run, Verdict
from torchcases.model.timeline import Span, entry_at
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.text import count, printable, squeeze


def list_silent_bugs(run: Run, cases: Sequence[Case]) -> str:
    """Nothing, if no case of a silent bug ran: then there is no news, good or bad."""
    known = {case.name: case for case in cases if _silent_bugs(case, run.device)}
    repros = [r for r in run.results if r.script == "repro" and r.case in known]
    tried = [r for r in repros if r.observed and r.verdict != Verdict.BROKEN_CASE]
    if not tried:
        return ""
    found = [result for result in tried if _shows_bug(result)]
    lines = [
        f"Your torch {run.build.version} on {run.device} showed {len(found) or 'none'} of the "
        f"{count(len(tried), 'known silent bug')} tried{':' if found else '.'}"
    ]
    version = parse_version(run.build.version)
    for result in found:
        case = known[result.case]
        fix = _fix(case, run.device, version, is_known=result.verdict == Verdict.KNOWN_BUG)
        lines += [f"  {squeeze(case.title)}", f"    {case.name}: {fix}"]
    if found:
        lines.append("`torchcases show NAME` gives a bug's trigger and its workaround.")
    if untried := len(repros) - len(tried):
        lines.append(f"{untried} more could not be tried on this build.")
    return printable("\n".join(lines))


def _silent_bugs(case: Case, device: str) -> list[Span]:
    spans = case.own_or_borrowed(device) if BY_NAME[device].argument in case.devices else ()
    return [span for span in spans if span.bug and span.is_silent]


def _shows_bug(result: Result) -> bool:
    """A wrong result that is as expected is the script's own fault, not torch's."""
    wrong = result.observed is not None and result.observed.outcome == "wrong"
    return wrong and result.verdict != Verdict.AS_EXPECTED


def _fix(case: Case, device: str, version: TorchVersion, *, is_known: bool) -> str:
    timeline, bugs = case.own_or_borrowed(device), _silent_bugs(case, device)
    here = entry_at(timeline.spans, version)
    # An unlisted release may already have the bug that was first measured on the next one.
    limit = next((listed for listed in case.matrix.releases if listed >= version), version)
    bug = here if here in bugs else next((e for e in bugs if version < e.since <= limit), None)
    if bug is None and is_known:  # a build from before the fix, in the cycle that brought it
        bug = next((e for e in reversed(bugs) if e.since < version), None)
    if bug is None:
        return "the timeline does not expect it on this release, so no fix is known"
    if (fix := timeline.fix_of(bug)) is None:
        return "no release is known to fix it"
    text = f"fixed in {fix.since} (reported)" if fix.reported else timeline.outlook(bug)
    if back := next((later for later in bugs if later.since > fix.since), None):
        again = timeline.fix_of(back)
        text += f", back in {back.since}" + (f", fixed again in {again.since}" if again else "")
    return text if case.timeline(device) else f"{text} on the CPU; not measured on {device}"
