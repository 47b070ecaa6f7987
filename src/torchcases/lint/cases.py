"""`lint`: what would make a case untrustworthy or hard to read, though it loads."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from torchcases.browse.pages import first_false_row
from torchcases.draft.case import source_key
from torchcases.draft.paste import has_home, parse
from torchcases.errors import CannotRun, Exit, FileError, shown, suggest
from torchcases.lint.gaps import gaps_at_changes, torch_flags
from torchcases.lint.scripts import has_nothing_to_fix, lint_scripts
from torchcases.lint.triage import lint_triage
from torchcases.lint.triggers import lint_triggers
from torchcases.lint.variants import lint_bugs_page, lint_variants
from torchcases.model.case import Case
from torchcases.model.devices import CUDA
from torchcases.model.judge import contains
from torchcases.model.load import listed_tags
from torchcases.model.messages import UNSTABLE, is_vague
from torchcases.model.suite import suite_of_cases
from torchcases.model.table import find_line
from torchcases.model.timeline import Entry
from torchcases.model.versions import in_words
from torchcases.project import Project, built_in
from torchcases.scan.apis import full_name, is_torch
from torchcases.surface.table import surface
from torchcases.util.files import read_script, read_text
from torchcases.util.text import count, printable, squeeze


def lint(project: Project, names: Sequence[str]) -> Exit:
    """A variant's id stands for its case."""
    if not (folders := project.folders(names)):
        raise CannotRun(f"{shown(project.root)} holds no cases, so nothing was checked.")
    cases = project.cases_in(folders)
    project.subjects(cases, names, with_variants=False)  # which refuses a wrong id
    variants = project.variants(cases)
    errors = list(project.errors)  # before the cases that were not named are loaded
    are_all = not names and not errors
    problems = [*errors, *(problem for case in cases for problem in lint_case(case))]
    problems += lint_duplicates(cases, project.cases())
    problems += lint_variants(variants)
    is_built_in = project.root.resolve() == built_in("cases").resolve()
    problems += lint_triage(variants, are_all=are_all, is_built_in=is_built_in)
    if are_all:
        problems += [*lint_index(project.root, cases), *lint_bugs_page(project, cases, variants)]
    for problem in problems:
        print(printable(str(problem)))
    print(f"{count(len(problems), 'problem')} in {count(len(folders), 'case')}")
    if errors:
        return Exit.USAGE
    return Exit.SURPRISE if problems else Exit.OK


_CUDA_ASSERT = re.compile(r"device-side assert|Assertion `.*` failed")
_KeyProblems = Iterator[tuple[str, str]]  # the key that each is about, and the message


def lint_case(case: Case) -> Iterator[FileError]:
    for path in (case.path / "case.toml", *map(case.script, case.scripts)):
        text = read_script(path) if path.suffix == ".py" else read_text(path)
        for number, line in enumerate(text.split("\n"), 1):
            if re.search(r"\bTODO\b", line):
                yield FileError(
                    path, "unfinished scaffold. Do what the TODO says, and delete it.", number
                )
            if has_home(line):
                yield FileError(path, "holds a home folder's path. Remove it.", number)
    yield from lint_scripts(case)
    yield from lint_triggers(case)
    path = case.path / "case.toml"
    text = read_text(path)
    for key, problem in (
        *_story(case),
        *_tags(case),
        *_apis(case),
        *_gaps(case),
        *_device_asserts(case),
    ):
        yield FileError(path, problem, find_line(text, key) or 1)
    for device, entries in case.timelines.items():
        for number, entry in enumerate(entries):
            for key, problem in _entry(case, entry):
                yield FileError(path, problem, find_line(text, key, (device, number)))


def lint_duplicates(chosen: Sequence[Case], corpus: Sequence[Case]) -> Iterator[FileError]:
    """One report can hold two problems, so a shared source counts only with a shared error."""
    owners: dict[tuple[str, object], list[str]] = {}
    marks = {case.name: _marks(case) for case in corpus}
    for name, found in marks.items():
        for mark in found:
            owners.setdefault(mark, []).append(name)
    for case in chosen:
        twins = ((m[0], name) for m in marks[case.name] for name in owners[m] if name != case.name)
        if twin := next(twins, None):
            problem = f"is a duplicate: {twin[1]} has the same {twin[0]}. Merge the two."
            yield FileError(case.path / "case.toml", problem, 1)


def lint_index(root: Path, corpus: Sequence[Case]) -> Iterator[FileError]:
    """The index may lack cases, so that two changes that each add one do not conflict in it."""
    path = root / "README.md"
    text = read_text(path) if path.is_file() else ""
    if "torchcases list --markdown" in text and (line := first_false_row(text, corpus)):
        problem = f"this row is out of date. Run `torchcases list --markdown > {shown(path)}`."
        yield FileError(path, problem, line)


def _marks(case: Case) -> list[tuple[str, object]]:
    tree = parse(case.source("repro"))
    marks: list[tuple[str, object]] = [("repro", ast.dump(tree))] if tree else []
    marks += [("title", squeeze(case.title).lower())] if "TODO" not in case.title else []
    messages = frozenset(e.message for entries in case.timelines.values() for e in entries) - {""}
    return marks + [
        ("source and error", (source_key(s), messages)) for s in case.sources if messages
    ]


def _story(case: Case) -> _KeyProblems:
    if not case.sources and suite_of_cases(case.path) is None:
        yield (
            "sources",
            'has no source. Add the URL, the forum and title, or "No known upstream report".',
        )
    entries = [entry for timeline in case.timelines.values() for entry in timeline]
    bugs = [entry for entry in entries if entry.bug]
    if not entries:
        yield "format", f"has no timeline. Run `torchcases record {case.name}`."
    elif case.has_variants:
        return  # its own scripts may pass everywhere, since they are only one of its variants
    elif case.is_guard or has_nothing_to_fix(case):
        return
    elif all(entry.outcomes == ("ok",) and not entry.warns for entry in entries):
        yield "cpu", "repro.py shows its problem on no release. Sharpen it, and record again."
    elif case.kind == "framework-bug" and not bugs:
        yield (
            "kind",
            "kind is framework-bug, but no entry has bug = true. Mark one, or change the kind.",
        )
    elif case.kind == "behaviour-change" and bugs:
        yield (
            "kind",
            "kind is behaviour-change, but an entry has bug = true. An intended change is no bug.",
        )
    elif case.kind == "behaviour-change" and len({(e.outcomes, e.warns) for e in entries}) == 1:
        yield (
            "kind",
            "kind is behaviour-change, but the outcome never changes. Choose another kind.",
        )
    elif case.kind == "user-error" and any("crash" not in entry.outcomes for entry in bugs):
        yield "kind", "kind is user-error, but an entry has bug = true. Decide who is at fault."


def _apis(case: Case) -> _KeyProblems:
    """A misspelt one would get a page of its own on the site, which nobody would find."""
    for api in case.apis:
        path = full_name(api)
        owner, _, name = path.rpartition(".")
        if is_torch(path) and not name.startswith("__") and not surface().get(path):
            names = [each.path for each in surface().members(owner)]
            yield "apis", f"no release has {api}.{suggest(path, names) or ' Correct it.'}"


def _gaps(case: Case) -> _KeyProblems:
    if gaps := gaps_at_changes(case):
        yield (
            "measured",
            f"it changes around releases that were not measured: {in_words(gaps)}. "
            f"Run `torchcases record {case.name} {torch_flags(gaps)}`.",
        )


def _device_asserts(case: Case) -> _KeyProblems:
    """A GPU that borrows the CPU's clean error would take its own assert for a regression."""
    has_assert = any(_CUDA_ASSERT.search(wording) for wording in case.wordings)
    if has_assert and CUDA.name in case.devices and not case.entries(CUDA.name):
        yield (
            "wordings",
            "a wording quotes an assert of CUDA's. Add a [[cuda]] entry with "
            'message = "device-side assert triggered" and evidence = "reported".',
        )


def _tags(case: Case) -> _KeyProblems:
    """A folder of cases keeps to the tags in its tags.txt, if it has one."""
    path = case.path.parent / "tags.txt"
    if (known := listed_tags(case.path.parent)) is None:
        return
    if not case.tags:
        yield "tags", f"has no tags. Choose from {shown(path)}."
    for tag in case.tags:
        if tag not in known:
            yield (
                "tags",
                f"unknown tag {tag!r}.{suggest(tag, known)} The tags are in {shown(path)}.",
            )


def _entry(case: Case, entry: Entry) -> _KeyProblems:
    for key, fragment in (("message", entry.message), ("warns", entry.warns)):
        if fragment and is_vague(fragment):
            yield key, f"{key} {fragment!r} is too vague. Quote the words that give the cause."
        elif unstable := UNSTABLE.search(fragment):
            yield key, f"{key} holds {unstable[0]!r}, which differs between builds. Cut it out."
    if entry.at and not contains(case.source("repro"), entry.at):
        yield "at", f"at {entry.at!r} is not in repro.py. Record the case again."
    elif entry.at and len(squeeze(entry.at)) < 3:
        yield "at", f"at {entry.at!r} is too vague. Quote more of the failing line."
    wordless = entry.type in ("AssertionError", "NotImplementedError", "EOFError")  # often bare
    wanted = ("type", "at") if wordless else ("type", "message", "at")
    missing = [key for key in wanted if not getattr(entry, key)]
    if entry.outcomes == ("raises",) and missing and not entry.reported:
        yield (
            "outcome",
            f"without {' and '.join(missing)}, another error could pass. Record the case.",
        )
    if case.earliest and entry.since < case.earliest:
        yield (
            "since",
            f"this entry is older than earliest ({case.earliest}). Record the case again.",
        )
