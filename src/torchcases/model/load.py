"""Finding case folders, and reading case.toml and tags.txt. Nothing in them is evaluated."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from torchcases.errors import FileError, UsageError, shown, suggest
from torchcases.model.case import (
    DEFAULT_TIMEOUT,
    DEVICES,
    FORMAT,
    IMPACTS,
    KINDS,
    OUTCOMES,
    VARIANTS_FILE,
    Case,
    check_format,
)
from torchcases.model.devices import CPU
from torchcases.model.matrix import Matrix
from torchcases.model.needs import FEATURES, NEEDS_HELP, is_need
from torchcases.model.suite import suite_of_cases
from torchcases.model.symptoms import read_symptoms
from torchcases.model.table import Table
from torchcases.model.timeline import Entry, Expected
from torchcases.util.files import read_script, read_text

CASE_FILES = ("case.toml", "repro.py", "fixed.py")
_CASE_KEYS = (
    *("format", "title", "kind", "sources", "tags", "explanation", "wordings"),
    *("earliest", "until", "devices", "needs", "threads", "timeout", "fresh", "preload"),
    *("measured", "also_measured", "measured_on_cuda", "closed", "impact", "apis"),
    *DEVICES,
)
_FIXED_KEYS = ("outcome", "type", "message", "at", "link")
_ENTRY_KEYS = ("since", *_FIXED_KEYS, "warns", "bug", "evidence", "fixed")
_FIXED_EXAMPLE = '{ outcome = "raises", link = "https://..." }'


def is_case_folder(path: Path) -> bool:
    """Any one of the three files counts, so that a case missing the others is not overlooked."""
    return any(os.path.lexists(os.path.join(path, name)) for name in CASE_FILES)


def case_folders(root: Path, names: Sequence[str] = ()) -> list[Path]:
    """The folders of the named cases, or of all. `root` may itself be one case."""
    if not root.is_dir():
        raise UsageError(f"{shown(root)}: no such folder. Give --cases a folder of case folders.")
    if (root / "case.toml").exists():
        folders = [root]
    else:
        folders = list(_cases_under(root, {root.resolve()}))
    by_name: dict[str, Path] = {}
    for folder in folders:
        if by_name.setdefault(folder.name, folder) != folder:
            raise UsageError(
                f"{shown(by_name[folder.name])} and {shown(folder)} have the same name, so their "
                "results could not be told apart. Rename one."
            )
    paths = list(map(folder_named, names))
    wanted = [path.name for path in paths]
    for typed, path, name in zip(names, paths, wanted, strict=True):
        # A namesake must not run in place of the folder that was pointed at.
        is_path = typed != name and is_case_folder(path)
        if is_path and not (name in by_name and path.samefile(by_name[name])):
            raise UsageError(
                f"{shown(path)} is not among the cases in {shown(root)}. "
                f"Choose its folder with --cases {shown(path.resolve().parent)}"
            )
        if name not in by_name:
            remedy = suggest(name, by_name) or " `torchcases list` shows them."
            raise UsageError(f"no case named {name!r} in {shown(root)}.{remedy}")
    return [by_name[name] for name in dict.fromkeys(wanted)] if names else folders


def folder_named(name: str) -> Path:
    """Shell completion gives `cases/name/`, or a file inside it."""
    path = Path(name)
    return path.parent if path.name in CASE_FILES else path


def _cases_under(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """At any depth, as pytest finds them: not in hidden folders or virtual environments."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or not os.access(path, os.R_OK) or not path.is_dir():
            continue
        if is_case_folder(path):
            yield path
        elif path.resolve() not in visited and not (path / "pyvenv.cfg").exists():
            visited.add(path.resolve())
            yield from _cases_under(path, visited)


def read_case(folder: Path, matrix: Matrix) -> Case:
    """A case with no entries loads, so that it can be recorded. Running one is refused."""
    names = ("case.toml", "repro.py") if _is_guard(folder) else CASE_FILES
    toml, *scripts = paths = [folder / name for name in names]
    for path in paths:
        if not os.path.isfile(path):
            raise FileError(path, f"is missing. A case needs {', '.join(names)}.")
    case = parse_case(read_text(toml), folder, matrix)
    for script in scripts:
        read_script(script)
    return replace(case, symptoms=read_symptoms(folder))


def _is_guard(folder: Path) -> bool:
    """A question is never one, since its fixed.py is the control of its variants."""
    if any(os.path.lexists(folder / name) for name in ("fixed.py", VARIANTS_FILE)):
        return False
    return suite_of_cases(folder) is not None


def parse_case(text: str, folder: Path, matrix: Matrix) -> Case:
    top = Table.parse(text, folder / "case.toml")
    check_format(top)
    top.allow(_CASE_KEYS, _ENTRY_KEYS, "It belongs in an entry, below a [[cpu]] or [[cuda]] line.")
    timelines = {device: _timeline(top, device) for device in DEVICES if top.tables(device)}
    top.require("format", str(FORMAT))
    top.require("title", '"The symptom, in one line"')
    if not {"kind", "explanation"} <= top.data.keys() and suite_of_cases(folder) is None:
        top.require("kind", '"user-error"')
        top.require("explanation", '"Why it happens, and why the fix is right."')
    is_guard = _is_guard(folder)
    usual_devices = (CPU.name,) if is_guard else DEVICES
    threads = top.number("threads", most=256, whole=True)
    case = Case(
        path=folder,
        matrix=matrix,
        title=top.string("title"),
        kind=top.string("kind", KINDS),
        explanation=top.string("explanation").strip(),
        is_guard=is_guard,
        wordings=top.strings("wordings"),
        sources=top.strings("sources"),
        closed=top.strings("closed", top.strings("sources") or ["a URL that is in sources"]),
        impact=top.string("impact", IMPACTS),
        tags=top.strings("tags"),
        apis=top.strings("apis"),
        timelines=timelines,
        earliest=top.version("earliest") if "earliest" in top.data else None,
        until=top.version("until") if "until" in top.data else None,
        measured=top.releases("measured"),
        also_measured=top.releases("also_measured"),
        measured_on_cuda=top.releases("measured_on_cuda"),
        devices=top.strings("devices", DEVICES) if "devices" in top.data else usual_devices,
        needs=top.strings("needs"),
        threads=int(threads) if threads else None,
        timeout=top.number("timeout", most=86400) or DEFAULT_TIMEOUT,
        fresh=top.flag("fresh"),
        preload=top.strings("preload"),
    )
    _check_whole(case, top)
    return case


def _check_whole(case: Case, top: Table) -> None:
    if not case.devices:
        top.fail("devices", "devices is empty, so the case could never run. Name one or remove it.")
    for need in case.needs:
        if not is_need(need):
            remedy = suggest(need, FEATURES) or f" Choose from: {NEEDS_HELP}."
            top.fail("needs", f"needs cannot hold {need!r}.{remedy}")
    for module in case.preload:
        if not all(map(str.isidentifier, module.split("."))):
            top.fail("preload", f'preload cannot hold {module!r}. Name a module: "torch._dynamo".')
    for api in case.apis:
        if not re.fullmatch(r"\w+(\.\w+)+", api, re.ASCII):
            top.fail("apis", f'apis cannot hold {api!r}. Name an API: "nn.GRU" or "torch.where".')
    for device, entries in case.timelines.items():
        if device not in case.devices:
            top.fail("devices", f"there are [[{device}]] entries. Add {device!r} to devices.")
        if case.until and case.until <= entries[-1].since:
            top.fail("until", f"until must come after the last entry ({entries[-1].since}).")


def _timeline(top: Table, device: str) -> tuple[Entry, ...]:
    entries: list[Entry] = []
    for table in top.tables(device):
        entry = _entry(table)
        if entries and entry.since <= entries[-1].since:
            table.fail(
                "since",
                f"the entry for {entry.since} follows the one for {entries[-1].since}. "
                "Put entries in order, oldest first, each version once.",
            )
        entries.append(entry)
    return tuple(entries)


def _entry(table: Table) -> Entry:
    table.allow(_ENTRY_KEYS, _CASE_KEYS, "It belongs to the whole case: move it above the entries.")
    table.require("since", '"2.4.1"')
    return Entry(
        **vars(_expected(table, bug=table.flag("bug"))),
        since=table.version("since"),
        reported=table.string("evidence", ("measured", "reported")) == "reported",
        fixed=_fixed(table.table("fixed", _FIXED_EXAMPLE)) if "fixed" in table.data else Expected(),
    )


def _fixed(table: Table) -> Expected:
    table.allow(_FIXED_KEYS)
    table.require("link", '"https://...", the report of the bug that breaks the fix')
    return _expected(table, bug=True)


def _expected(table: Table, *, bug: bool) -> Expected:
    table.require("outcome", '"raises"')
    outcomes = table.strings("outcome", OUTCOMES)
    if not outcomes:
        table.fail("outcome", f"outcome is empty. Choose from: {', '.join(OUTCOMES)}.")
    if bug and outcomes == ("ok",):
        table.fail("outcome", 'outcome "ok" cannot be a bug. Remove one or the other.')
    if not bug and "ok" in outcomes and len(outcomes) > 1:
        table.fail("outcome", 'only a bug may come and go. Remove "ok", or add bug = true.')
    for key in ("type", "message", "at"):
        allowed = ("raises", "wrong") if key == "at" else ("raises",)
        if key in table.data and not set(allowed) & set(outcomes):
            table.fail(key, f"{key} goes only with outcome {' or '.join(allowed)}. Remove it.")
    if not re.fullmatch(r"[\w.]*", table.string("type")):
        table.fail("type", 'type must be the name of one exception, such as "RuntimeError".')
    text = {key: table.string(key) for key in ("type", "message", "at", "warns", "link")}
    return Expected(outcomes=outcomes, bug=bug, **text)


def listed_tags(folder: Path) -> list[str] | None:
    """The tags that the folder's tags.txt allows, or None if it has no such file."""
    path = folder / "tags.txt"
    if not path.is_file():
        return None
    lines = (line.partition("#")[0].split() for line in read_text(path).split("\n"))
    return [words[0] for words in lines if words]


def known_tags(cases: Sequence[Case]) -> set[str]:
    folders = {case.path.parent for case in cases}
    listed = {tag for folder in folders for tag in listed_tags(folder) or ()}
    return listed | {tag for case in cases for tag in case.tags}


def refuse_misspelt(tags: Collection[str], known: Collection[str]) -> None:
    """Beside a right tag, a wrong one would pass unseen. Alone, it selects nothing, which shows."""
    unknown = [tag for tag in tags if tag not in known]
    if unknown and len(unknown) < len(tags):
        remedy = suggest(unknown[0], known) or f" The tags are: {', '.join(sorted(known))}."
        raise UsageError(f"no case has the tag {unknown[0]!r}.{remedy}")


def with_tags(cases: Sequence[Case], tags: Collection[str]) -> list[Case]:
    """Those that have any of `tags`; all of them, if there are no tags."""
    return [case for case in cases if not tags or not set(tags).isdisjoint(case.tags)]
