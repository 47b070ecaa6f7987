"""Observe and judge variants, until the verdicts are sure. See docs/variants.md."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from torchcases.engine.batches import (
    NOT_RUN,
    batches_of,
    observe_fresh_variant,
    observe_variants,
)
from torchcases.engine.certainty import sample_of_group
from torchcases.engine.needs import lack_of
from torchcases.engine.runner import Runner
from torchcases.model.expectation import Skip
from torchcases.model.judge import Judgement
from torchcases.model.observation import Observation
from torchcases.model.results import Result, Verdict
from torchcases.model.versions import TorchVersion
from torchcases.variants.groups import grouped
from torchcases.variants.history import History, States, describe, expected_states
from torchcases.variants.question import Question, Variant
from torchcases.variants.states import ABSENT, FAILURES, OK, judge_borrowed, judge_state, state_of

_UNRECORDED = Skip("it is new or has changed. Run `torchcases record --variants`", "unmeasured")
_UNMEASURED = Skip("it has not been recorded on this release", "unmeasured")


class _Plan(NamedTuple):
    states: States
    borrowed: bool
    unmeasured: bool


def can_run(runner: Runner, variants: Sequence[Variant]) -> dict[Variant, Skip | None]:
    """Those that are meant for this build and device, each with what the build lacks for it."""
    lacks: dict[tuple[Question, tuple[str, ...]], Skip | None] = {}
    found = {}
    for variant in variants:
        case, key = variant.case, (variant.question, variant.needs)
        is_too_old = case.earliest is not None and runner.version < case.earliest
        is_dropped = variant.question.triage.is_dropped(variant.name, runner.version)
        if runner.condition.device.argument not in case.devices or is_too_old or is_dropped:
            continue
        if key not in lacks:
            lacks[key] = (
                Skip(runner.unusable, "kernels") if runner.unusable else lack_of(runner, variant)
            )
        found[variant] = lacks[key]
    return found


def check_variants(
    runner: Runner, variants: Sequence[Variant], *, as_nightly: bool = False, repeat: int = 1
) -> dict[Variant, Result]:
    """A result for each variant that applies to the build, in order."""
    plan_for: dict[History | None, _Plan | Skip] = {}  # thousands of variants share a history
    plans: dict[Variant, _Plan] = {}
    results: dict[Variant, Result] = {}
    for variant, lack in can_run(runner, variants).items():
        if variant.history not in plan_for:
            plan_for[variant.history] = _plan(runner, variant, as_nightly)
        plan = plan_for[variant.history]
        if isinstance(plan, _Plan) and plan.states == {ABSENT}:
            continue
        if isinstance(skip := lack or plan, Skip):
            skipped = Result(case=variant.name, script="repro", verdict=Verdict.SKIPPED)
            results[variant] = replace(skipped, reason=skip.reason, skip=skip.kind)
        else:
            plans[variant] = skip
    results |= _VariantChecks(runner, plans).finish(repeat)
    return {variant: results[variant] for variant in variants if variant in results}


def _plan(runner: Runner, variant: Variant, as_nightly: bool) -> _Plan | Skip:
    if variant.history is None:
        return _UNRECORDED
    device, matrix, mid_cycle = (
        runner.condition.device,
        variant.case.matrix,
        runner.probed.mid_cycle,
    )
    version = TorchVersion((999, 0, 0)) if as_nightly else runner.version
    is_patch = not mid_cycle and matrix.is_unlisted_patch(version)
    for name in (device.name, *device.borrows):
        if states := expected_states(variant.timeline(name), version, matrix, mid_cycle=mid_cycle):
            return _Plan(states, borrowed=name != device.name, unmeasured=is_patch)
    return _UNMEASURED


class _VariantChecks:
    def __init__(self, runner: Runner, plans: dict[Variant, _Plan]) -> None:
        self._runner, self._plans = runner, plans
        self._seen: dict[Variant, Observation] = {}
        self._controls: dict[Variant, str] = {}
        self._notes: dict[Variant, str] = {}
        self._flaky: dict[Variant, str] = {}
        # Timelines are recorded with AVX2 kernels, and with no variables or threads of the run's.
        has_same_kernels = runner.condition.device.is_gpu or "avx2-only" in runner.record.features
        self._as_recorded = has_same_kernels and not runner.condition.flags

    def finish(self, repeat: int) -> dict[Variant, Result]:
        runner, plans = self._runner, self._plans
        # What is known to crash, or to come and go, may damage the memory of the others.
        alone = {v for v, p in plans.items() if len(p.states) > 1 or p.states & {"crash", "hang"}}
        for round_number in range(repeat):
            if round_number and plans:
                runner.restart()
            calm = [v for v in plans if v not in self._seen or not self._surprises(v)]
            self._seen |= observe_variants(runner, calm, alone=alone)
        self._confirm([variant for variant in plans if self._surprises(variant)])
        doubtful = [
            variant
            for variant, plan in plans.items()
            if self._state(variant) != OK and (plan.borrowed or self._surprises(variant))
        ]
        for variant, seen in observe_variants(runner, doubtful, "fixed").items():
            self._controls[variant] = seen.outcome
        return {variant: self._result(variant) for variant in plans}

    def _confirm(self, surprises: Sequence[Variant]) -> None:
        """A few of each group run fresh. Unless they all repeat it, the rest run alone too."""
        runner, first = self._runner, dict(self._seen)
        surprises = [variant for variant in surprises if first[variant].fault != NOT_RUN]
        groups = grouped(surprises, lambda v: v.name, lambda v: self._judge(v).verdict)
        samples = [variant for group in groups for variant in sample_of_group(group)]
        fresh = runner.map(lambda variant: observe_fresh_variant(runner, variant), samples)
        self._seen |= zip(samples, fresh, strict=True)
        unsure: set[Variant] = set()
        for group in groups:
            sample = sample_of_group(group)
            rest = [variant for variant in group if variant not in sample]
            if all(map(self._surprises, sample)):
                note = f"not run again: {len(sample)} like it were, alone and fresh"
                self._notes |= dict.fromkeys(rest, note)
            else:
                unsure.update(rest)
        self._seen |= observe_variants(runner, [v for v in surprises if v in unsure], alone=unsure)
        batch_of = {v: batch for batch in batches_of(list(self._plans)) for v in batch}
        for variant in surprises:
            was = state_of(first[variant], may_refuse=variant.question.may_refuse)
            is_known = not FAILURES.isdisjoint(self._plans[variant].states)
            excused = is_known or was in (OK, "hang") or bool(first[variant].fault)
            if not self._surprises(variant) and not excused:
                batch = batch_of[variant]
                self._seen[variant] = first[variant]
                self._flaky[variant] = (
                    f"it fails only in its batch, which starts with {batch[0].name}: "
                    "an earlier variant may have damaged memory"
                )

    def _state(self, variant: Variant) -> str:
        return state_of(self._seen[variant], may_refuse=variant.question.may_refuse)

    def _surprises(self, variant: Variant) -> bool:
        return self._judge(variant).verdict.fails(strict=True)

    def _judge(self, variant: Variant) -> Judgement:
        plan, state, fault = self._plans[variant], self._state(variant), self._seen[variant].fault
        control_passes = self._controls.get(variant, "ok") == "ok"
        if fault == NOT_RUN or (fault and "crash" not in plan.states):
            return Judgement(Verdict.BROKEN_CASE, fault)
        if plan.borrowed:
            return judge_borrowed(plan.states, state, control_passes=control_passes)
        return judge_state(
            plan.states, state, control_passes=control_passes, as_recorded=self._as_recorded
        )

    def _result(self, variant: Variant) -> Result:
        plan, seen, judgement = self._plans[variant], self._seen[variant], self._judge(variant)
        if variant in self._flaky:
            judgement = Judgement(Verdict.FLAKY, self._flaky[variant])
        elif judgement.verdict is Verdict.KNOWN_BUG and variant.is_intended:
            judgement = Judgement(Verdict.AS_EXPECTED)
        is_surprise = judgement.verdict.fails(strict=True)
        if seen.message and not is_surprise and self._state(variant) != "breaks down":
            seen = replace(seen, message="")  # to keep the row short
        return Result(
            case=variant.name,
            script="repro",
            observed=None if judgement.verdict is Verdict.SKIPPED else seen,
            verdict=judgement.verdict,
            reason=judgement.reason,
            expected=describe(plan.states) if is_surprise else "",
            loose=plan.borrowed,
            unmeasured=plan.unmeasured,
            note=self._notes.get(variant, ""),
            digest=variant.digest(),
            control=self._controls.get(variant, ""),
        )
