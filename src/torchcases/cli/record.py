"""Write cases' timelines from real runs: on every release, or on the builds named."""

import argparse
import difflib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from torchcases.builds.build import Target
from torchcases.builds.targets import choose_targets
from torchcases.cli import complain
from torchcases.engine.engine import Engine
from torchcases.engine.settings import Settings
from torchcases.errors import CannotRun, Error, Exit, UsageError, shown
from torchcases.lint.variants import lint_entries
from torchcases.model.case import SCRIPTS, Case, Entry
from torchcases.model.condition import CheckId
from torchcases.model.devices import CPU
from torchcases.model.load import case_folders, cases_root, load_corpus, parse_case
from torchcases.model.matrix import load_matrix
from torchcases.model.measured import measured_releases
from torchcases.model.results import Results
from torchcases.model.symptoms import FILE
from torchcases.options import add_build_options, add_cases_option, settings_from
from torchcases.record import variants as variant_timelines
from torchcases.record.derive import Refusal, derive
from torchcases.record.measure import Sampler, Samples, adopt
from torchcases.record.patches import MODES, PatchSearch, also_measured
from torchcases.record.rewordings import whole_wordings
from torchcases.record.rewrite import rewrite, save, with_list
from torchcases.record.symptoms import as_toml, derive_symptoms
from torchcases.util.files import read_text, write_text
from torchcases.util.text import count, printable
from torchcases.variants.load import Questions


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="cases to record")
    add("--all", action="store_true", help="record every case")
    add(
        "--variants",
        action="store_true",
        help="record their variants instead; with no names, those that each build has no record of",
    )
    add_cases_option(add)
    add_build_options(add)
    add(
        "--from",
        dest="files",
        action="append",
        default=[],
        type=Path,
        metavar="RESULTS",
        help="adopt the results of `run --json` on another machine, and run nothing (repeatable)",
    )
    add(
        "--patches",
        choices=MODES,
        help="the unlisted patch releases to measure too: those around each change, which it "
        "installs (the default when every release is recorded), those in the cache, all, or none",
    )
    add("--accept-regression", action="store_true", help="record an outcome that has got worse")
    add("--link", default="", metavar="URL", help="the report of a torch bug that breaks fixed.py")
    add("--dry-run", action="store_true", help="show the change; neither confirm nor write it")


def run(args: argparse.Namespace) -> int:
    if not (args.names or args.all or args.files or args.variants):
        raise UsageError("name the cases to record, or pass --all.")
    if args.files and (args.torch or args.python):
        raise UsageError("--from runs nothing, so it does not go with --torch or --python.")
    has_variants = args.variants or any(CheckId.named(name).variant for name in args.names)
    if args.patches not in (None, "none") and (
        args.files or has_variants or args.device != CPU.name
    ):
        raise UsageError(
            "--patches measures plain cases on this CPU. Leave out --from, --variants and --device."
        )
    if has_variants:
        return _record_variants(args)
    corpus = load_corpus(case_folders(cases_root(args.cases), args.names))
    problems: list[Error] = list(corpus.errors)
    digests = {case.name: list(map(case.digest, SCRIPTS)) for case in corpus.cases}
    files = {path: Results.read(path) for path in args.files}
    sampler = {} if files or not corpus.cases else {args.device: _measure(corpus.cases, args)}
    rows = defaultdict(list)
    for path, results in files.items():
        for ran, result in results:
            rows[result.case].append((path, ran, result))
    recorded = 0
    for case in corpus.cases:
        try:
            if list(map(case.digest, SCRIPTS)) != digests[case.name]:
                raise Refusal("its scripts changed while they were being measured. Record again.")
            if _record(case, adopt(case, rows[case.name]) if files else sampler, args):
                recorded += 1
            elif args.names:
                raise CannotRun(
                    "has no results to record. Check --device and --torch, or the results file, "
                    "against the case's devices, needs, earliest and until."
                )
        except Error as error:
            error.args = (f"{case.name}: {error}",)
            problems.append(error)
    if not recorded and not problems:
        raise CannotRun("there are no results for any case, so nothing was recorded.")
    for problem in problems:
        complain(problem)
    return max((problem.exit_code for problem in problems), default=Exit.OK)


def _record_variants(args: argparse.Namespace) -> int:
    root, questions = cases_root(args.cases), Questions()
    corpus, named = questions.select(root, args.names)
    variants, errors = questions.variants(corpus.cases)
    variants = list(dict.fromkeys([*variants, *named]))
    problems: list[Error] = [*corpus.errors, *errors, *lint_entries(variants)]
    if not variants and not problems:
        raise CannotRun("none of these cases has a variants.toml, so nothing was recorded.")
    if args.files:
        found = variant_timelines.adopt(list(map(Results.read, args.files)), variants)
        if not found:
            raise CannotRun(
                "those files hold no plain run of today's variants. Run with --variants."
            )
    elif problems:
        found = []
    else:
        settings = settings_from(args)
        engine, targets = Engine(args.device, settings, args.discard), _targets(args, settings)
        only_gaps = not (args.names or args.all)
        found = [variant_timelines.measure(engine, targets, variants, only_gaps=only_gaps)]
    how = {"accept_regression": args.accept_regression, "dry_run": args.dry_run}
    for measured in found:
        outcomes = list(variant_timelines.save(measured, variants, **how))
        problems += [each for each in outcomes if isinstance(each, Error)]
        lines = [each for each in outcomes if isinstance(each, str)]
        print(printable("\n".join(lines or ["No variant was recorded."])), flush=True)
    for problem in problems:
        complain(problem)
    return max((problem.exit_code for problem in problems), default=Exit.OK)


def _words(args: argparse.Namespace) -> list[str]:
    return args.torch or ([] if args.python else ["all"])


def _targets(args: argparse.Namespace, settings: Settings) -> list[Target]:
    return choose_targets(_words(args), args.python, args.device, env=settings.env)


def _measure(cases: Sequence[Case], args: argparse.Namespace) -> Sampler:
    cases = [case for case in cases if args.device in case.devices]
    # A discarded build cannot be visited again to confirm, so all of its runs are fresh ones.
    settings = replace(settings_from(args), fresh=args.fresh or args.discard)
    sampler = Sampler(Engine(args.device, settings, args.discard), _targets(args, settings))

    def draft(case: Case) -> tuple[Entry, ...]:
        try:
            return _derive(case, args.device, sampler, args) if sampler.of(case) else ()
        except Refusal:  # it is refused again, and reported, when its turn comes
            return ()

    if cases:
        sampler.measure(cases)
    if cases and args.device == CPU.name:
        mode = args.patches or ("near" if "all" in _words(args) else "none")
        PatchSearch(sampler, load_matrix(), mode).run(cases, draft)
    if not args.dry_run:
        sampler.confirm([(case, entries) for case in cases if (entries := draft(case))])
    return sampler


def _derive(
    case: Case, device: str, samples: Samples, args: argparse.Namespace
) -> tuple[Entry, ...]:
    how = {"accept_regression": args.accept_regression, "link": args.link}
    return derive(case, device, samples.of(case), load_matrix(), **how)


def _record(case: Case, by_device: Mapping[str, Samples], args: argparse.Namespace) -> bool:
    """Whether there was anything to record from."""
    path = case.path / "case.toml"
    text = before = read_text(path)  # again, since its prose may have been edited meanwhile
    symptoms, notes = dict(case.symptoms), []
    for device, samples in by_device.items():
        if measured := samples.of(case):
            current = parse_case(text, case.path)
            entries = _derive(current, device, samples, args)
            text = rewrite(text, current, device, entries)
            for key, values in _lists(current, device, entries, samples).items():
                text = with_list(text, case.path, key, values)
            symptoms[device] = derive_symptoms(
                symptoms.get(device, {}),
                entries,
                measured,
                measured_releases(current, device, load_matrix()),
                samples.unsteady_symptoms(case),
            )
            notes.append(f"{count(len(measured), 'build')} on {device}")
            if early := [version for version in measured if version < entries[0].since]:
                last = measured[early[-1]]
                script, seen = ("repro", last.repro) if last.fix_works else ("fixed", last.fixed)
                why = f"on {early[-1]}, {script}.py {seen[0].describe(80)}"
                notes.append(f"starts at {entries[0].since}, since {why}")
    if not notes:
        return False
    symptoms_path, old, new = case.path / FILE, as_toml(case.symptoms), as_toml(symptoms)
    _print_diff(path, before, text)
    _print_diff(symptoms_path, old, new)
    if text != before and not args.dry_run:
        save(case, text)
    if new != old and not args.dry_run:
        if new:
            write_text(symptoms_path, new)
        else:
            symptoms_path.unlink()
    state = "would change" if args.dry_run else "recorded"
    if text == before and new == old:
        state = "unchanged"
    print(printable(f"{case.name}: {state} ({'; '.join(notes)})"), flush=True)
    return True


def _lists(
    case: Case, device: str, entries: Sequence[Entry], samples: Samples
) -> dict[str, Sequence[object]]:
    """The keys of the whole case that go with a new timeline."""
    measured = samples.of(case)
    seen = {version: each.repro[0] for version, each in measured.items()}
    wordings = [*case.wordings, *whole_wordings(entries, case.timeline(device), seen)]
    lists: dict[str, Sequence[object]] = {
        "wordings": list(dict.fromkeys(wordings)),
        "preload": samples.preload_of(case),
    }
    if device == CPU.name:
        releases = measured.keys() - samples.mid_cycle
        lists["also_measured"] = also_measured(case, releases, entries[0].since, load_matrix())
    return lists


def _print_diff(path: Path, before: str, after: str) -> None:
    name = shown(path)
    for line in difflib.unified_diff(
        before.splitlines(), after.splitlines(), name, name, lineterm=""
    ):
        print(printable(line))
