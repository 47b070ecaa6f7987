"""A plain script's timeline, as merged ranges."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from torchcases.model.messages import cause, choose_fragment
from torchcases.model.observation import Observation
from torchcases.model.results import Result, Run
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.printout.compare import ignored_note, quoted, varying_note
from torchcases.util.text import markdown_block, markdown_code, markdown_text, printable, shorten


@dataclass
class SweepRow:
    stretches: list[list[str]]  # versions; a listed release that was not run starts a new one
    outcome: str
    detail: str
    key: object
    change: str = ""  # how its output differs from an earlier build's, in words
    difference: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()  # that fail

    @property
    def versions(self) -> str:
        ends = (dict.fromkeys([stretch[0], stretch[-1]]) for stretch in self.stretches)
        return ", ".join(" to ".join(each) for each in ends)

    def add(self, version: str, listed: Sequence[TorchVersion]) -> None:
        with suppress(ValueError):  # a build that could not be had may have only a label
            last, new = parse_version(self.stretches[-1][-1]), parse_version(version)
            if any(last < release < new for release in listed):
                self.stretches.append([])
        self.stretches[-1].append(version)


def ranges(runs: Sequence[Run], name: str, listed: Sequence[TorchVersion]) -> list[SweepRow]:
    """A build that could not run gets a row of its own, so that no range claims to cover it."""
    merged: list[SweepRow] = []
    for run in runs:
        result, version = _result(run, name), _short(run.build.version)
        seen = result.observed
        outcome, detail, key = _describe(seen) if seen else ("not run", run.error, None)
        if result.skip:
            outcome, detail, key = "skipped", result.reason, result.reason
        row = SweepRow([[version]], outcome, shorten(detail, 160), key)
        if seen and seen.failed_tests:
            row.tests = seen.failed_tests
        if result.output_difference:
            row.change, row.difference = _change(result), result.output_difference
        if merged and not row.change and (merged[-1].outcome, merged[-1].key) == (outcome, key):
            merged[-1].add(version, listed)
        else:
            merged.append(row)
    return merged


def _result(run: Run, name: str) -> Result:
    return next((r for r in run.results if r.case == name), Result(case=name, script="repro"))


def _short(version: str) -> str:
    return version.partition("+")[0].partition(".post")[0]


def _change(result: Result) -> str:
    against = _short(result.output_against)
    if result.output_verdict == "drifted":
        return f"output has drifted from that of {against}, in steps within the tolerance"
    return f"output differs from that of {against}"


def _output_notes(runs: Sequence[Run], name: str) -> Iterator[tuple[str, Sequence[str]]]:
    """Sentences, each with the lines of output that it is about."""
    results = [(_short(run.build.version), _result(run, name)) for run in runs]
    verdicts = [result.output_verdict for _, result in results if result.output_verdict]
    varying = [(version, r.output_varies) for version, r in results if r.output_varies]
    if varying:
        yield varying_note(v for v, _ in varying), max((lines for _, lines in varying), key=len)
    if kinds := [kind for _, result in results for kind in result.output_ignored]:
        yield ignored_note(kinds), ()
    if set(verdicts) == {"empty"} and not varying:
        yield "It prints nothing on standard output, so there was nothing to compare.", ()
    elif len(verdicts) > 1 and not any(result.output_difference for _, result in results):
        yield "No change was found in the output that was compared.", ()


def _describe(seen: Observation) -> tuple[str, str, object]:
    if seen.fault:
        return "broken", seen.fault, seen.fault
    if seen.outcome == "raises":
        fragment = choose_fragment([seen.message])
        return "raises", f"{seen.type}: {cause(seen.message)}", (seen.type, fragment, seen.at)
    if seen.failed_tests:
        return "wrong", seen.message, seen.failed_tests
    if seen.outcome == "wrong":  # its message holds values, which differ from build to build
        return "wrong", seen.at[-1] if seen.at else "", seen.at
    return seen.outcome, seen.message, seen.message


def sweep_text(runs: Sequence[Run], name: str, listed: Sequence[TorchVersion]) -> str:
    rows = ranges(runs, name, listed)
    width = max(len(row.versions) for row in rows)
    lines = []
    for row in rows:
        detail = "; ".join(filter(None, [row.detail, row.change]))
        lines.append(f"  {row.versions:<{width}}  {row.outcome:<7} {detail}".rstrip())
        lines += quoted([*row.tests, *row.difference], " " * 6)
    for note, example in _output_notes(runs, name):
        lines += [f"  {note}", *quoted(example, " " * 6)]
    return printable("\n".join([f"{name} on {runs[0].device}", *lines]))


def sweep_markdown(
    runs: Sequence[Run], name: str, source: str, listed: Sequence[TorchVersion]
) -> str:
    ran = [run for run in runs if run.ran]
    lines = [f"### {markdown_text(name)}", "", markdown_block(source, "python"), ""]
    lines += ["| torch | Outcome | Detail |", "|---|---|---|"]
    rows = ranges(runs, name, listed)
    for row in rows:
        code = markdown_code(row.detail) if row.detail else ""
        detail = "; ".join(filter(None, [code, markdown_text(row.change)]))
        lines.append(f"| {markdown_text(row.versions)} | {row.outcome} | {detail} |")
    changes = [
        (f"On {row.stretches[0][0]}, {row.change}:", row.difference) for row in rows if row.change
    ]
    changes += [(f"On {row.versions}, these fail:", row.tests) for row in rows if row.tests]
    for sentence, output in (*changes, *_output_notes(runs, name)):
        lines += ["", markdown_text(sentence)]
        if output:
            lines += ["", markdown_block("\n".join(output), "diff")]
    if ran:
        build, versions = ran[-1].build, ", ".join(run.build.version for run in ran)
        machine = f"{build.platform}, {build.gpu or build.cpu}"
        lines += ["", markdown_text(f"Run on {ran[-1].device} ({machine}) with torch {versions}.")]
    return "\n".join(lines)
