"""What was measured of a case on one device, and what was only reported."""

from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME, CPU
from torchcases.model.expectation import spans
from torchcases.site.data import SiteData
from torchcases.site.grid import Row
from torchcases.util.text import count


def evidence(row: Row, known: SiteData) -> str:
    case, device = row.case, row.device
    ran = {run.build.version for run, seen in row.seen if seen.observed}
    measured = _measured(case, device, known)
    reported = [s.describe() for s in spans(case, device, known.matrix) if s.entry.reported]
    sentences = [measured] if measured else []
    if ran:
        sentences.append(f"Run for this site on {count(len(ran), 'build')}: see the output below.")
    if not sentences:
        sentences.append("Never measured." if reported else "Never measured, and nothing reported.")
    if reported:
        sentences.append(
            f"What is said of {' and of '.join(reported)} was only reported by others."
        )
    elif not measured and not ran and any(map(case.timeline, BY_NAME[device].borrows)):
        sentences.append("It may behave as on the CPU.")
    return " ".join(sentences)


def _measured(case: Case, device: str, known: SiteData) -> str:
    pairs = zip(known.recorded.columns, known.recorded_row(case, device).cells, strict=True)
    names = [column.name for column, cell in pairs if cell.evidence == "measured"]
    starts = (entry.since for entry in case.timeline(device) if not entry.reported)
    patches = case.also_measured if device == CPU.name and case.timeline(device) else ()
    others = [str(v) for v in sorted({*starts, *patches}) if v not in known.releases]
    if len(names) > 5:
        listed = f"{len(names)} releases from {names[0]} to {names[-1]}"
    else:
        listed = ", ".join(names)
    places = ", and on ".join(filter(None, [listed, ", ".join(others)]))
    return f"Measured on {places}." if places else ""
