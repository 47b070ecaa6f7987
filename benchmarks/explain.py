"""How often `explain` helps: `python benchmarks/explain.py`.

pasted_errors/README.md says how the errors were sampled and labelled.
"""

import argparse
import math
import time
import tomllib
from collections import Counter
from pathlib import Path

from torchcases.explain.answer import Answer, answer_for
from torchcases.explain.match import Matcher
from torchcases.explain.render import as_text
from torchcases.project import Project
from torchcases.util.files import MIB

FOLDER = Path(__file__).with_name("pasted_errors")
FRAMES = 'Traceback (most recent call last):\n  File "train.py", line 31, in <module>\n    step()\n'
LABELS = ("helped", "vague", "misled", "none")


def read(part: str) -> list[dict]:
    return tomllib.loads((FOLDER / f"{part}.toml").read_text("utf-8"))["error"]


def parts_of(answer: Answer) -> list[str]:
    """What an answer consists of, in the order in which it is printed."""
    parts = [f"library:{answer.library.name}"] if answer.library else []
    if answer.missing:
        parts.append(f"name:{answer.missing.name}")
    if answer.diagnosis:
        parts.append(f"causes:{answer.diagnosis.error.id}")
    parts += [match.case.name for match in answer.in_full]
    parts += [f"hint:{hint.id}" for hint in answer.hints]
    return parts + [f"guess:{match.case.name}" for match in answer.guesses]


def wilson(count: int, total: int, z: float = 1.96) -> tuple[float, float]:
    centre = (count + z * z / 2) / (total + z * z)
    reach = z * math.sqrt(count * (total - count) / total + z * z / 4) / (total + z * z)
    return max(centre - reach, 0), centre + reach


def print_shares(heading: str, errors: list[dict]) -> None:
    print(f"{heading} ({len(errors)}):")
    counts = Counter(error["label"] for error in errors)
    for label in LABELS:
        low, high = wilson(counts[label], len(errors))
        share = counts[label] / len(errors)
        print(f"  {label}: {counts[label]} ({share:.0%}; {low:.0%} to {high:.0%})")


def score_held_out(matcher: Matcher) -> bool:
    """False if an answer is no longer the one that was labelled."""
    errors = read("held_out")
    print_shares("All pastes", errors)
    print_shares("Those whose thread gives the cause", [e for e in errors if "cause" in e])
    changed = [e for e in errors if parts_of(answer_for(e["text"], matcher)) != e["answer"]]
    for error in changed:
        now = as_text(answer_for(error["text"], matcher), 3) or "No match"
        print(f"\n{error['url']} was labelled for another answer. It now gets:\n{now}")
    return not changed


def list_tuning_misses(matcher: Matcher) -> None:
    for error in read("tuning"):
        answer = answer_for(error["text"], matcher)
        named = {*parts_of(answer), *(match.case.name for match in answer.matches)}
        if answer.diagnosis:
            named |= {line.case for line in answer.diagnosis.lines}
        is_expected = error.get("from_torch", True) or answer.is_found
        if is_expected and named.isdisjoint(error["right"]):
            print(f"{error['text']!r}\n  gave {parts_of(answer)}, not {error['right']}")


def time_long_log(matcher: Matcher) -> None:
    """One traceback alone, and after 10 MiB of the tuning part's errors."""
    others = "".join(f"{FRAMES}{error['text']}\nstep 7, loss 0.25\n" for error in read("tuning"))
    ending = f"{FRAMES}RuntimeError: grad can be implicitly created only for scalar outputs\n"
    answer_for(ending, matcher)  # builds what the matcher keeps
    long_log = others * (10 * MIB // len(others) + 1) + ending
    for name, log in ("One traceback", ending), ("After 10 MiB of other errors", long_log):
        start = time.process_time()
        first = parts_of(answer_for(log, matcher))[0]
        print(f"{name}: {first}, in {time.process_time() - start:.3f} s of processor time")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="list that part's misses instead")
    args = parser.parse_args()
    matcher = Matcher(Project().cases())
    if args.tuning:
        list_tuning_misses(matcher)
        return 0
    is_current = score_held_out(matcher)
    time_long_log(matcher)
    return 0 if is_current else 1


if __name__ == "__main__":
    raise SystemExit(main())
