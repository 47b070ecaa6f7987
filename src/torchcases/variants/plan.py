"""What a variant's history expects of one build, and the verdict on what it did there."""

from typing import NamedTuple

from torchcases.model.devices import CPU, Device
from torchcases.model.judge import Judgement
from torchcases.model.matrix import Matrix
from torchcases.model.observation import Observation
from torchcases.model.timeline import Timeline
from torchcases.model.versions import TorchVersion
from torchcases.variants.history import States
from torchcases.variants.question import Variant
from torchcases.variants.states import ABSENT, OK, judge_borrowed, judge_state


class Plan(NamedTuple):
    states: States
    borrowed: bool = False  # they are the CPU's
    unmeasured: bool = False  # they are those of the releases around it
    own: States = frozenset()  # what a GPU that borrows did on an earlier release

    def judge(
        self, state: str, seen: Observation, *, control_passes: bool, as_recorded: bool
    ) -> Judgement:
        if not self.borrowed:
            return judge_state(
                self.states, state, control_passes=control_passes, as_recorded=as_recorded
            )
        return judge_borrowed(self.states | self.own, state, seen, control_passes=control_passes)


def plan_for(
    variant: Variant, device: Device, version: TorchVersion, *, mid_cycle: bool = False
) -> Plan | None:
    """None if its history does not say."""
    matrix, on_cpu = variant.case.matrix, variant.timeline(CPU.name)
    unmeasured = not mid_cycle and matrix.is_unlisted_patch(version)
    states = expected_states(on_cpu, version, matrix, mid_cycle=mid_cycle)
    if not device.is_gpu:
        return Plan(states, unmeasured=unmeasured) if states else None
    for name in (device.name, *device.borrows[:-1]):
        timeline = variant.timeline(name)
        if last := timeline.last_measured(version):
            own = variant.history.on(name)[last]
            is_stale = states and states != expected_states(on_cpu, last, matrix)
            if states and (name != device.name or (is_stale and last != version)):
                return Plan(states, True, unmeasured, own - {OK, ABSENT})
            return Plan(own, name != device.name, unmeasured)
    return Plan(states, True, unmeasured) if states else None


def expected_states(
    timeline: Timeline, version: TorchVersion, matrix: Matrix, *, mid_cycle: bool = False
) -> States | None:
    """None unless it was measured on that release or on the listed ones on both sides of it.

    A build that is newer than the matrix is held to the newest record.
    """
    if mid_cycle and version in matrix.releases:
        version = TorchVersion(version.release, night=1)  # which lies between two releases
    if version > matrix.latest:
        is_known = any(measured <= version for measured in timeline.releases)
    else:
        below = max((v for v in matrix.releases if v <= version), default=None)
        above = min(v for v in matrix.releases if v >= version)
        is_known = version in timeline.releases or {below, above} <= set(timeline.releases)
    if not is_known:
        return None
    known = sorted({*matrix.releases, *timeline.releases})
    spans = timeline.possible_on(version, known, mid_cycle=mid_cycle)
    if None in spans:
        # Where it starts with the next listed release, it may or may not have started here.
        return None if any(spans) else frozenset([ABSENT])
    return frozenset(state for span in filter(None, spans) for state in span.outcomes)
