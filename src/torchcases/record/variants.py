"""Measuring variants, and writing their timelines."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from torchcases.builds.build import Target
from torchcases.engine.batches import NOT_RUN, observe_variants
from torchcases.engine.engine import Engine
from torchcases.engine.runner import Runner
from torchcases.engine.variants import can_run
from torchcases.errors import CannotRun, Error
from torchcases.lint.variants import lint_entries
from torchcases.model.case import DEVICES
from torchcases.model.matrix import Matrix
from torchcases.model.observation import Observation
from torchcases.model.results import Results, Verdict
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.project import Project
from torchcases.record.bad_entries import bad_entries
from torchcases.record.derive import Refusal
from torchcases.record.request import RecordRequest
from torchcases.util.files import write_text
from torchcases.util.text import count, printable
from torchcases.variants.history import FILE, History, Recorded, States, as_toml, expected_states
from torchcases.variants.question import Question, Variant
from torchcases.variants.states import ABSENT, FAILURES, OK, judge_state, state_of

_AVX2_KERNELS = (
    ("ATEN_CPU_CAPABILITY", "avx2"),
    ("ONEDNN_MAX_CPU_ISA", "AVX2"),
    ("MKL_ENABLE_INSTRUCTIONS", "AVX2"),
)


@cache
def _states(*names: str) -> States:
    return frozenset(names)


@dataclass
class VariantStates:
    device: str
    states: dict[TorchVersion, dict[Variant, States]] = field(default_factory=dict)
    # Where the fix failed too. The newest build's error is kept, to explain a bad entry.
    fix_fails: dict[TorchVersion, set[Variant]] = field(default_factory=lambda: defaultdict(set))
    fix_errors: dict[Variant, tuple[TorchVersion, Observation]] = field(default_factory=dict)

    def among(self, variants: Sequence[Variant]) -> list[Variant]:
        """Those that were measured on some release."""
        return [v for v in variants if any(v in each for each in self.states.values())]

    def timeline(self, variant: Variant) -> dict[TorchVersion, States]:
        """What was recorded before, with these measurements over it."""
        found = dict(_by_release(variant.history, self.device, variant.case.matrix))
        for version in sorted(self.states):
            if states := self.states[version].get(variant):
                if variant in self.fix_fails[version] and all(
                    ABSENT in earlier for v, earlier in found.items() if v < version
                ):
                    states = _states(ABSENT)
                found[version] = states
        return found


@cache
def _by_release(history: History | None, device: str, matrix: Matrix) -> dict[TorchVersion, States]:
    return history.by_release(device, matrix.releases) if history else {}


def record_variants(project: Project, engine: Engine, request: RecordRequest) -> list[Error]:
    """Gives an error for whatever could not be recorded."""
    subjects = project.subjects(project.cases(request.names), request.names, with_variants=True)
    variants = [each for each in subjects if isinstance(each, Variant)]
    problems: list[Error] = [*project.errors, *lint_entries(variants)]
    if not variants and not problems:
        raise CannotRun("none of these cases has a variants.toml, so nothing was recorded.")
    found = []
    if request.files:
        if not (found := _adopt(list(map(Results.read, request.files)), variants)):
            raise CannotRun(
                "those files hold no plain run of today's variants. Run with --variants."
            )
    elif not problems:
        targets = engine.targets(project.matrix, request.torch, request.pythons, default=["all"])
        found = [_measure(engine, targets, variants, only_gaps=request.only_gaps)]
    for measured in found:
        outcomes = list(_save(measured, variants, request))
        problems += [each for each in outcomes if isinstance(each, Error)]
        lines = [each for each in outcomes if isinstance(each, str)]
        print(printable("\n".join(lines or ["No variant was recorded."])), flush=True)
    return problems


def _measure(
    engine: Engine, targets: Sequence[Target], variants: Sequence[Variant], *, only_gaps: bool
) -> VariantStates:
    """With `only_gaps`, a variant runs only where it has no measurement yet."""
    found = VariantStates(engine.device)
    version_of: dict[Target, TorchVersion] = {}

    def sample(runner: Runner, chosen: Sequence[Variant], *, alone: bool) -> None:
        states = found.states.setdefault(runner.version, {})
        for variant, seen in _with_each_kind_of_kernel(runner, chosen, alone=alone):
            if seen.fault == NOT_RUN:
                continue
            if seen.fault and seen.outcome == "raises":
                raise CannotRun(f"{seen.fault}: {seen.traceback}")
            state = state_of(seen, may_refuse=variant.question.may_refuse)
            states[variant] = _states(*sorted({state, *states.get(variant, ())}))

    def first_pass(target: Target, runner: Runner) -> None:
        if runner.condition.device.name not in DEVICES:
            raise CannotRun(f"variants have no timeline for {runner.condition.device.label}.")
        version = version_of[target] = runner.version
        wanted = variants
        if only_gaps:
            wanted = [
                v
                for v in wanted
                if version not in _by_release(v.history, engine.device, v.case.matrix)
            ]
        chosen = [variant for variant, lack in can_run(runner, wanted).items() if not lack]
        sample(runner, chosen, alone=False)
        doubtful = [v for v in chosen if OK not in found.states[version].get(v, [OK])]
        for variant, seen in observe_variants(runner, doubtful, "fixed").items():
            if seen.outcome != "ok":
                found.fix_fails[version].add(variant)
                if version >= variant.case.matrix.default:
                    found.fix_errors[variant] = version, seen
        if engine.discard:  # the build will be gone before its neighbours are known
            sample(runner, [v for v in doubtful if found.states[version][v] & FAILURES], alone=True)

    engine.on_every_build(targets, first_pass, "Measuring")
    if not engine.discard:
        ends: dict[TorchVersion, list[Variant]] = defaultdict(list)
        for variant in found.among(variants):
            for version in _releases_to_confirm(found.timeline(variant)):
                if variant in found.states.get(version, ()):
                    ends[version].append(variant)

        def second_pass(target: Target, runner: Runner) -> None:
            sample(runner, ends[runner.version], alone=True)

        to_confirm = [target for target in targets if ends[version_of[target]]]
        engine.on_every_build(to_confirm, second_pass, "Confirming")
    return found


def _adopt(files: Sequence[Results], variants: Sequence[Variant]) -> list[VariantStates]:
    """From another machine's results, for each device. A row of an older script is passed over."""
    by_name = {variant.name: variant for variant in variants}
    found: dict[str, VariantStates] = {}
    for run, result in Results.merge(files):
        variant, seen = by_name.get(result.case), result.observed
        if variant is None or seen is None or seen.fault or result.digest != variant.digest():
            continue
        if run.device in DEVICES and not run.condition.flags and result.verdict != Verdict.FLAKY:
            own = found.setdefault(run.device, VariantStates(run.device))
            state = state_of(seen, may_refuse=variant.question.may_refuse)
            own.states.setdefault(parse_version(run.build.version), {})[variant] = _states(state)
    return list(found.values())


def _save(
    found: VariantStates, variants: Sequence[Variant], request: RecordRequest
) -> Iterator[str | Error]:
    """Write each case's file. Gives a line for each, and an error for what is refused."""
    measured = found.among(variants)
    timelines = {variant: found.timeline(variant) for variant in measured}
    refused: set[Variant] = set()
    for group, error in bad_entries(variants, timelines, found.fix_errors):
        refused.update(group)
        yield error
    if not request.accept_regression and (
        worse := [v for v in measured if _has_regressed(found, v)]
    ):
        refused.update(worse)
        yield Refusal(
            f"{count(len(worse), 'variant')} got worse, such as {worse[0].name}. "
            "File the regression, then record it with --accept-regression."
        )
    questions: dict[Question, list[Variant]] = {variant.question: [] for variant in variants}
    for variant in measured:
        if variant not in refused:
            questions[variant.question].append(variant)
    for question, own in questions.items():
        before = as_toml(question.recorded)
        recorded = {k: each for k, each in question.recorded.items() if k in question.variants}
        for variant in own:
            history = (variant.history or History()).replacing(
                found.device, timelines[variant], variant.case.matrix.releases
            )
            recorded[variant.label] = Recorded(variant.digest(), history)
        state = "unchanged"
        if (text := as_toml(recorded)) != before:
            state = "would change" if request.dry_run else "recorded"
            if not request.dry_run:
                write_text(question.case.path / FILE, text)
                question.recorded = recorded
        failing = sum(bool(timelines[v][max(timelines[v])] & FAILURES) for v in own)
        if own or state != "unchanged":
            yield (
                f"{question.case.name}: {state} ({count(len(own), 'variant')} on {found.device}, "
                f"of which {failing} fail on the newest build)"
            )


def _with_each_kind_of_kernel(
    runner: Runner, variants: Sequence[Variant], *, alone: bool
) -> Iterator[tuple[Variant, Observation]]:
    """With AVX-512, each also runs with AVX2 kernels, since its timeline must hold for those."""
    apart = set(variants) if alone else set()
    yield from observe_variants(runner, variants, alone=apart).items()
    features = runner.record.features
    has_avx512 = "avx2" in features and "avx2-only" not in features
    if has_avx512 and not runner.condition.device.is_gpu:
        yield from observe_variants(runner, variants, alone=apart, variables=_AVX2_KERNELS).items()


def _releases_to_confirm(timeline: Mapping[TorchVersion, States]) -> set[TorchVersion]:
    """Those on either side of each change, and the first and last if the variant fails there."""
    versions = sorted(timeline)
    ends = {v for v in versions[:1] + versions[-1:] if timeline[v] & FAILURES}
    for pair in pairwise(versions):
        before, after = (timeline[version] for version in pair)
        has_only_started = ABSENT in before and not after & FAILURES
        if before != after and not has_only_started:
            ends.update(version for version in pair if ABSENT not in timeline[version])
    return ends


def _has_regressed(found: VariantStates, variant: Variant) -> bool:
    """Where it was measured before, or on a build that is newer than the matrix."""
    for version, states in found.states.items():
        if variant.history is None or variant not in states:
            continue
        expected = expected_states(variant.timeline(found.device), version, variant.case.matrix)
        if not expected or ABSENT in expected:
            continue
        passes = variant not in found.fix_fails[version]
        for state in states[variant]:
            judged = judge_state(expected, state, control_passes=passes, as_recorded=True)
            if judged.verdict is Verdict.REGRESSION:
                return True
    return False
