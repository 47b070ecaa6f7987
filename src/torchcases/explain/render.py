"""The answer for a pasted error, as text and JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from textwrap import indent
from typing import Any

from torchcases.browse.case_text import affected, wrap
from torchcases.explain.answer import Answer
from torchcases.explain.causes import CauseLine, Diagnosis
from torchcases.explain.hints import Hint
from torchcases.explain.match import Match, Wording
from torchcases.explain.patterns import SENTENCES
from torchcases.explain.verdicts import case_verdict
from torchcases.model.case import Case
from torchcases.util.text import count, printable, shorten, squeeze


def no_match(answer: Answer, searched: int) -> str:
    advice = (
        "If the paste lacks the last line of the traceback, add it. If you can reproduce the "
        "problem, `torchcases sweep SCRIPT` shows which releases have it."
    )
    if "device-side assert" in answer.about:
        advice = (
            "Many mistakes end in a device-side assert, often at a later line than their own. "
            + next_step(answer.about)
        )
    refusal = f"No match among {count(searched, 'case')}.\n{wrap(advice)}"
    return printable("\n\n".join([*map(wrap, answer.notes), refusal]))


def _describe_matches(matches: Sequence[Match], limit: int, torch: str) -> str:
    blocks = [_describe(match, place, torch) for place, match in enumerate(matches[:limit], 1)]
    if others := [match.case.name for match in matches[limit:]]:
        blocks.append(wrap(f"Less likely: {', '.join(others)}. See `torchcases show NAME`."))
    return "\n\n".join(blocks)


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
            "verdict": _verdict(match.case, answer.torch),
            "sources": list(match.case.sources),
        }
        for match in answer.matches[:limit]
    ]
    hints = [
        {"title": hint.title, "text": hint.text, "sources": list(hint.sources)}
        for hint in answer.hints
    ]
    missing, diagnosis = answer.missing, answer.diagnosis
    return {
        "format": 1,
        "matches": found,
        "hints": hints,
        "torch": answer.torch or None,
        "library": asdict(answer.library) if answer.library else None,
        "earlier": answer.is_earlier,
        "missing": missing
        and {"name": missing.name, "verdict": missing.verdict.in_words(answer.torch)},
        "diagnosis": diagnosis
        and {
            "title": diagnosis.error.title,
            "text": diagnosis.text,
            "verdict": diagnosis.verdict,
            "causes": [asdict(line) for line in diagnosis.lines],
        },
    }


def as_text(answer: Answer, limit: int) -> str:
    """Empty if nothing was found."""
    if not answer.is_found:
        return ""
    blocks = [wrap(note) for note in answer.notes]
    if answer.missing:
        verdict = answer.missing.verdict.in_words(answer.torch)
        blocks.append(f"*  {answer.missing.name}\n" + indent(wrap(verdict, 93), "   "))
    if answer.diagnosis:
        blocks.append(_describe_diagnosis(answer.diagnosis))
    if answer.in_full:
        blocks.append(_describe_matches(answer.in_full, limit, answer.torch))
    blocks += map(_describe_hint, answer.hints)
    if answer.guesses:
        blocks.append(_describe_guesses(answer.guesses))
    return printable("\n\n".join(blocks))


def _describe_diagnosis(diagnosis: Diagnosis) -> str:
    blocks = [
        wrap(f"{diagnosis.text} {diagnosis.verdict}", 93),
        "\n".join(map(_describe_cause, diagnosis.lines)),
    ]
    if any(line.case for line in diagnosis.lines):
        blocks.append("`torchcases show NAME` prints the script and the fix of a [case].")
    return f"*  {diagnosis.error.title}\n" + indent("\n\n".join(blocks), "   ")


def _describe_cause(line: CauseLine) -> str:
    parts = [SENTENCES["fits"] if line.fits else "", line.text, line.verdict]
    parts += [f"[{line.case}]"] if line.case else []
    return "- " + wrap(" ".join(parts), 91).replace("\n", "\n  ")


def _describe_guesses(guesses: Sequence[Match]) -> str:
    lines = [_describe_cause(CauseLine(f"{m.case.title}.", case=m.case.name)) for m in guesses]
    warning = wrap(
        f"Beware: many mistakes give this line. {next_step(guesses[0].wording.text)}", 93
    )
    return f"*  {SENTENCES['guesses']}\n" + indent("\n".join([warning, "", *lines]), "   ")


def _describe_hint(hint: Hint) -> str:
    facts = ["Hint     unmeasured advice, with no script behind it"]
    facts += [f"Source   {source}" for source in hint.sources]
    return f"*  {hint.title}\n" + indent("\n".join([*facts, "", wrap(hint.text, 93)]), "   ")


def _describe(match: Match, place: int, torch: str) -> str:
    case = match.case
    facts = [
        ("Case", f"{case.name} ({case.kind})"),
        ("Yours", shorten(match.quoted, 160)),
        ("Known", f"{squeeze(match.wording.text)} [{where_said(match.wording)}]"),
        ("Affects", affected(case)),
        *(("Source", squeeze(source)) for source in case.sources),
    ]
    if match.likeness.same_dtypes < 0.8:
        facts.insert(3, ("Beware", "your dtypes are not this case's, so your cause may differ"))
    blocks = [
        "\n".join(f"{name:<8} {text}" for name, text in facts),
        wrap(_verdict(case, torch), 93),
        wrap(case.explanation, 93),
        case.fix_diff(),
    ]
    return f"{place}. {squeeze(case.title)}\n" + indent("\n\n".join(filter(None, blocks)), "   ")


def _verdict(case: Case, torch: str) -> str:
    verdict = case_verdict(case)
    return verdict.in_words(torch) if verdict else ""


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
