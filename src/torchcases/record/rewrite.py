"""Putting a new timeline into case.toml, and changing nothing else in it."""

import codecs
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import tomlkit
from tomlkit.items import Array

from torchcases.errors import FileError
from torchcases.model.case import DEVICES, Case
from torchcases.model.load import parse_case
from torchcases.model.timeline import Entry, Expected
from torchcases.model.versions import TorchVersion
from torchcases.util.files import read_bytes, write_text

_HEADER = re.compile(rf"(?:^[ \t]*#.*\n)*^[ \t]*\[\[[ \t]*({'|'.join(DEVICES)})[ \t]*\]\]", re.M)
_RELEASES_IN_A_ROW = 9
_UNSAFE = "cannot be rewritten safely. Lay it out as docs/cases.md shows."


@dataclass
class _EntryText:
    """One entry's text, from the comments above its header to those above the next."""

    device: str
    text: str


def rewrite(text: str, case: Case, device: str, entries: Sequence[Entry]) -> str:
    """`text`, from which `case` was read, with `entries` as the device's timeline."""
    old = case.entries(device)
    if tuple(entries) == old:
        return text
    head, blocks = _split(text)
    own = [block for block in blocks if block.device == device]
    path = case.path / "case.toml"
    if len(own) != len(old):
        raise FileError(path, f"cannot be rewritten. Give each entry its own [[{device}]] line.")
    unused = dict(zip(old, own, strict=True))
    starts = {entry.since for entry in entries}
    written = []
    for entry in entries:
        moved = (
            o for o in unused if o.since not in starts and replace(o, since=entry.since) == entry
        )
        origin = next((o for o in unused if o.since == entry.since), None) or next(moved, None)
        before = unused.pop(origin).text if origin else f"[[{device}]]\n"
        written.append(_edit(before, device, _keys(origin) if origin else {}, _keys(entry)))
    for entry, block in unused.items():  # merged away; its comments go to the entry that covers it
        home = max((n for n, e in enumerate(entries) if e.since <= entry.since), default=0)
        written[home] += "".join(f"{comment}\n" for comment in _comments(block.text))
    others = [block.text for block in blocks if block.device != device]
    parts = [head, *written, *others] if device == DEVICES[0] else [head, *others, *written]
    result = "\n\n".join(part.strip("\n") for part in parts) + "\n"
    if parse_case(result, case.path, case.matrix) != replace(
        case, timelines={**case.timelines, device: tuple(entries)}
    ):
        raise FileError(path, _UNSAFE)
    return result


def with_list(text: str, case: Case, key: str, values: Sequence[Any]) -> str:
    """`text`, a case.toml of `case`, with `values` under a key of the whole case."""
    case = parse_case(text, case.path, case.matrix)
    changed: dict[str, Any] = {key: tuple(values)}
    old = getattr(case, key)
    if tuple(values) == old:
        return text
    head, _ = _split(text)
    document = tomlkit.parse(head.rstrip("\n") + "\n")
    items = [_item(str(value)) for value in values]
    if not values:
        del document[key]
    elif isinstance(array := document.get(key), Array) and tuple(values[: len(old)]) == old:
        array.extend(items[len(old) :])  # which keeps the comments in it
    else:
        document[key] = tomlkit.item(items)
    if isinstance(array := document.get(key), Array) and len(f"{key} = {array.as_string()}") > 100:
        if isinstance(values[0], TorchVersion):
            document[key] = _in_rows(items)
        else:
            array.multiline(True)
    result = tomlkit.dumps(document).rstrip("\n") + "\n\n" + text[len(head) :]
    if parse_case(result, case.path, case.matrix) != replace(case, **changed):
        raise FileError(case.path / "case.toml", _UNSAFE)
    return result


def _in_rows(items: Sequence[str]) -> Array:
    array = tomlkit.array()
    for start in range(0, len(items), _RELEASES_IN_A_ROW):
        array.add_line(*items[start : start + _RELEASES_IN_A_ROW], indent="  ")
    array.add_line(indent="")
    return array


def save(case: Case, text: str) -> None:
    """Write case.toml with the line endings and the byte-order mark that it had."""
    path = case.path / "case.toml"
    before = read_bytes(path)
    mark = "\ufeff" if before.startswith(codecs.BOM_UTF8) else ""
    write_text(path, mark + (text.replace("\n", "\r\n") if b"\r\n" in before else text))


def _split(text: str) -> tuple[str, list[_EntryText]]:
    # A header inside a string leaves the text before it unfinished.
    headers = [found for found in _HEADER.finditer(text) if _is_toml(text[: found.start()])]
    edges = [found.start() for found in headers] + [len(text)]
    blocks = [
        _EntryText(h[1], text[h.start() : end]) for h, end in zip(headers, edges[1:], strict=True)
    ]
    return text[: edges[0]], blocks


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _edit(text: str, device: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    text = text.rstrip("\n") + "\n"
    if before == after:
        return text
    document: Any = tomlkit.parse(text)
    table = document[device][0]
    for key in before.keys() - after.keys():
        del table[key]
    for key, value in after.items():
        if before.get(key) != value:
            table[key] = _item(value)
    edited = tomlkit.dumps(document).rstrip("\n") + "\n"
    kept = _comments(edited)
    return edited + "".join(f"{c}\n" for c in _comments(text) if c not in kept)


def _comments(text: str) -> list[str]:
    strings = r'"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\\n])*"|\'[^\'\n]*\''
    return [found.rstrip() for found in re.findall(rf"{strings}|(#.*)", text) if found]


def _item(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _item(inner) for key, inner in value.items()})
        return table
    if isinstance(value, str) and '"' in value and "'" not in value and value.isprintable():
        return tomlkit.string(value, literal=True)  # reads as the message does, with no backslashes
    return value


def _keys(entry: Entry) -> dict[str, Any]:
    keys = {"since": str(entry.since), **_expected_keys(entry), "bug": entry.bug}
    keys["evidence"] = entry.reported and "reported"
    keys["fixed"] = entry.fixed != Expected() and _expected_keys(entry.fixed)
    return {key: value for key, value in keys.items() if value}


def _expected_keys(expected: Expected) -> dict[str, Any]:
    outcomes = expected.outcomes
    keys = {"outcome": list(outcomes) if len(outcomes) > 1 else outcomes[0]}
    keys |= {key: getattr(expected, key) for key in ("type", "message", "at", "warns", "link")}
    return {key: value for key, value in keys.items() if value}
