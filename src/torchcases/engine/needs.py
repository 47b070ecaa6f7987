"""Whether a build and its machine have what a case needs, a suite's packages included."""

import re
from weakref import WeakKeyDictionary

from torchcases.engine.interpret import WORKER
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.engine.source import ScriptText
from torchcases.model.case import Case
from torchcases.model.expectation import Skip
from torchcases.model.needs import FEATURES, INDUCTOR, unmet
from torchcases.model.observation import Observation
from torchcases.variants.question import Subject

_INDUCTOR_PROBE = Script(WORKER / "inductor.py", timeout=300, uses_inductor=True)
_has_only_scalar_code: WeakKeyDictionary[Runner, bool] = WeakKeyDictionary()


def first_unmet(runner: Runner, needs: tuple[str, ...]) -> str:
    """In words, or nothing if all are met."""
    device = runner.condition.device
    if need := unmet(needs, runner.record, device.name):
        return need
    if INDUCTOR not in needs or INDUCTOR in device.ignored_needs:
        return ""
    # Asking takes a test compile, so it is left out of the probe that every run makes. Only a plain
    # "no" skips a case: an inductor that raises or crashes must be seen to fail.
    if runner not in _has_only_scalar_code:
        _has_only_scalar_code[runner] = runner.observe(_INDUCTOR_PROBE).outcome == "wrong"
    return FEATURES[INDUCTOR] if _has_only_scalar_code[runner] else ""


def lack_of(runner: Runner, subject: Subject) -> Skip | None:
    case = subject.case
    if need := first_unmet(runner, subject.needs):
        others = tuple(each for each in subject.needs if each != "avx2-only")
        kind = "need" if first_unmet(runner, others) else "processor"
        return Skip(f"the {'case' if subject is case else 'variant'} needs {need}", kind)
    if not runner.record.numpy and _uses_numpy(case):
        return Skip("the case needs numpy", "numpy")
    return lack_of_package(runner, case)


def _uses_numpy(case: Case) -> bool:
    return case.uses_library or any(ScriptText(case.script(s)).uses_numpy for s in case.scripts)


# These come from a module that is there, so a package that was left out does not explain them.
_OTHER_CAUSE = re.compile(r"named '(torch|numpy)['.]|^cannot import name|undefined symbol")
_skips: WeakKeyDictionary[Runner, dict[str, Skip | None]] = WeakKeyDictionary()


def package_skip(runner: Runner, seen: Observation | None = None) -> Skip | None:
    """Why the run that gave `seen`, or without it any run, says nothing about this build."""
    build = runner.build
    failed_to_import = (
        seen is not None
        and "ImportError" in (seen.type, *seen.bases)
        and not _OTHER_CAUSE.search(seen.message)
    )
    if build.lacking and (build.has_wrong_version or failed_to_import):
        return Skip("; ".join(build.lacking), "package")
    return None


def lack_of_package(runner: Runner, case: Case) -> Skip | None:
    """It runs the scripts to find out, since their text does not show what they import in turn."""
    if not runner.build.lacking or runner.build.has_wrong_version:
        return package_skip(runner)
    known = _skips.setdefault(runner, {})
    if case.name not in known:
        skips = (package_skip(runner, runner.observe(Script.of(case, s))) for s in case.scripts)
        known[case.name] = next(filter(None, skips), None)
    return known[case.name]
