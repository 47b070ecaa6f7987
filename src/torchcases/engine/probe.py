"""From the probe's report to what is known of a build, or to the reason why it cannot be tested."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from torchcases.builds.build import Build
from torchcases.engine.interpret import WORKER, Attempt
from torchcases.engine.settings import Script
from torchcases.engine.worker import IMPORT_LIMIT
from torchcases.errors import CannotRun
from torchcases.model.condition import Condition
from torchcases.model.devices import ROCM, Device
from torchcases.model.matrix import load_matrix
from torchcases.model.results import BuildRecord, build_from_json
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.text import printable, shorten

PROBE = Script(WORKER / "probe.py", timeout=IMPORT_LIMIT)


@dataclass(frozen=True)
class Probed:
    record: BuildRecord
    version: TorchVersion
    device: Device
    unusable: str

    @property
    def mid_cycle(self) -> bool:
        """A source or vendor build, such as 2.6.0a0+git1234, made before the release it names."""
        return bool(re.match(r"[\d.]+(a|b|rc)\d", self.record.version))

    @property
    def may_preload(self) -> bool:
        """Not on a torch that is still being written: there the imports may be what broke."""
        released = not self.mid_cycle and not self.version.night
        return self.device.may_preload and released and self.version <= max(load_matrix().releases)


def read_probe(attempt: Attempt, build: Build, condition: Condition) -> Probed:
    """Raises CannotRun."""
    if "probe" not in attempt.facts:
        raise _failure(attempt, build)
    facts = attempt.facts["probe"]
    record = build_from_json({**facts["build"], "origin": build.origin, "packages": build.packages})
    name = f"torch {record.version}"
    if facts.get("asserts_off"):
        raise CannotRun("Python's asserts are off, so no check could fail. Drop PYTHONOPTIMIZE.")
    is_elsewhere = not Path(facts["file"]).is_relative_to((build.base or build.python).parents[1])
    if build.managed and is_elsewhere and "PYTHONPATH" in condition.variables:
        raise CannotRun(
            f"the torch at {facts['file']} would be tested in place of the build that was asked "
            "for. Take it off the PYTHONPATH in --env, or test it with --python."
        )
    try:
        version = parse_version(record.version)
    except ValueError:
        raise CannotRun(f"{name} has a version that no timeline can place.") from None
    if facts.get("no_gpu"):
        cause = "it is a CPU-only build. Choose a CUDA build"
        if record.cuda:
            cause = f"it finds none. Check that the driver supports CUDA {record.cuda}"
        raise CannotRun(f"{name} cannot use a GPU: {cause}, or use --device cpu.")
    if facts.get("numpy_unusable") and not build.managed:  # in ours, that would be torch's fault
        record = replace(record, numpy=None)
    unusable = ""
    if facts.get("no_kernels"):
        unusable = f"{name} has no kernels for {record.gpu} (sm_{record.gpu_arch})"
    return Probed(record, version, ROCM if facts.get("rocm") else condition.device, unusable)


def _failure(attempt: Attempt, build: Build) -> CannotRun:
    said = attempt.facts.get("ending", {})
    ours = attempt.worker_fault
    # The probe raises again whatever torch raises, so any other error of its own is a mistake.
    if said.get("innermost") == str(PROBE.path) and said["type"] != "RuntimeError":
        ours = said["traceback"]
    if ours:
        return CannotRun(f"torchcases' worker failed. Please report this to torchcases:\n{ours}")
    cause = said.get("message", attempt.ending.output)
    return CannotRun(
        f"torch does not work in {build.python}: "
        f"{shorten(printable(cause), 400) or 'importing it crashes'}. "
        "Reinstall it there, or choose another build."
    )
