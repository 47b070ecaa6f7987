"""The cases and hints that explain a pasted error, as text and JSON."""

from collections.abc import Sequence
from textwrap import indent
from typing import Any

from torchcases.browse.case_text import affected, wrap
from torchcases.explain.answer import Answer
from torchcases.explain.hints import Hint
from torchcases.explain.match import Match, Wording
from torchcases.util.text import count, printable, shorten, squeeze


def no_match(pasted: str, searched: int) -> str:
    advice = (
        "If the paste lacks the last line of the traceback, add it. If you can reproduce the "
        "problem, `torchcases sweep SCRIPT` shows which releases have it."
    )
    if "device-side assert" in pasted:
        advice = (
            "Many mistakes end in a device-side assert, often at a later line than their own. "
            + next_step(pasted)
        )
    return f"No match among {count(searched, 'case')}.\n{wrap(advice)}"


def _describe_matches(matches: Sequence[Match], limit: int) -> str:
    blocks = [_describe(match, place) for place, match in enumerate(matches[:limit], 1)]
    if others := [match.case.name for match in matches[limit:]]:
        blocks.append(wrap(f"Less likely: {', '.join(others)}. See `torchcases show NAME`."))
    return printable("\n\n".join(blocks))


def as_json(answer: Answer, limit: int) -> dict[str, Any]:
    found = [
        {
            "case": match.case.name,
            "title": match.case.title,
            "kind": match.case.kind,
            "pasted": match.quoted,
            "wording": match.wording.text,
            "guess": match.wording.is_wrapper,
            "explanation": match.case.explanation,
            "fix": match.case.fix_diff(),
            "affected": affected(match.case),
            "sources": list(match.case.sources),
        }
        for match in answer.matches[:limit]
    ]
    hints = [
        {"title": hint.title, "text": hint.text, "sources": list(hint.sources)}
        for hint in answer.hints
    ]
    return {"format": 1, "matches": found, "hints": hints}


def as_text(answer: Answer, limit: int) -> str:
    blocks = [_describe_hint(hint) for hint in answer.hints]
    if answer.matches:
        blocks.insert(
            len(blocks) if answer.hints_lead else 0, _describe_matches(answer.matches, limit)
        )
    return "\n\n".join(blocks)


def _describe_hint(hint: Hint) -> str:
    facts = ["Hint     unmeasured advice, with no script behind it"]
    facts += [f"Source   {source}" for source in hint.sources]
    return f"*  {hint.title}\n" + indent("\n".join([*facts, "", wrap(hint.text, 93)]), "   ")


def _describe(match: Match, place: int) -> str:
    case = match.case
    facts = [
        ("Case", f"{case.name} ({case.kind})"),
        ("Yours", shorten(match.quoted, 160)),
        ("Known", f"{squeeze(match.wording.text)} [{where_said(match.wording)}]"),
        ("Affects", affected(case)),
        *(("Source", squeeze(source)) for source in case.sources),
    ]
    if match.wording.is_wrapper:
        facts.insert(3, ("Beware", f"many mistakes give this line. {next_step(match.quoted)}"))
    elif match.likeness.same_dtypes < 0.8:
        facts.insert(3, ("Beware", "your dtypes are not this case's, so your cause may differ"))
    blocks = [
        "\n".join(f"{name:<8} {text}" for name, text in facts),
        wrap(case.explanation, 93),
        case.fix_diff(),
    ]
    return f"{place}. {squeeze(case.title)}\n" + indent("\n\n".join(blocks), "   ")


def next_step(pasted: str) -> str:
    if "device-side" in pasted:
        return "Run the same batch on the CPU, and paste the error that it gives there."
    if "exited unexpectedly" in pasted:
        return "The worker's own error is further up: paste that too."
    return "The cause is on the lines below it: paste those too."


def where_said(wording: Wording) -> str:
    """The releases that use the very wording that matched."""
    recorded = ", ".join(
        ("CUDA " if device == "cuda" else "") + span.when + (", reported" if span.reported else "")
        for device in wording.case.timelines
        for span in wording.case.timeline(device)
        if wording.text in (span.message, span.warns)
    )
    return recorded or "reported, not measured"
