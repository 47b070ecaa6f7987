"""One run of someone's own program: in a copy of its project, and with its tests' outcomes."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from torchcases.engine.invocation import PYTEST, Invocation, ProjectFiles
from torchcases.engine.settings import Script
from torchcases.engine.worker import no_scratch, scratch_folder
from torchcases.model.observation import Observation
from torchcases.util.text import count, squeeze

_PYTEST_ENDED = re.compile(r"called sys\.exit\(<?(?:ExitCode\.\w+: )?(\d+)")
_SOME_FAILED, _NONE_FOUND = "1", "5"  # pytest's exit codes
_MISSING_MODULE = re.compile(r"ModuleNotFoundError: (No module named '[\w.]+')")


def observe_program(
    script: Script, how: Invocation, observe: Callable[[Script], Observation]
) -> Observation:
    """What it says of paths is about the user's files, and not about their copies."""
    with scratch_folder({}) as scratch:
        copy, report = scratch / "project", scratch / "tests.xml"
        if how.files:
            try:
                how.files.copy_to(copy)
            except OSError as error:
                raise no_scratch(error) from None
            script = replace(script, path=Path(_moved(str(script.path), how.files, copy)))
        started = _in_copy(how, how.files, copy) if how.files else how
        if how.module == PYTEST:
            reporting = f"--junitxml={report}", "--override-ini=junit_family=xunit1"
            started = replace(started, arguments=(*(started.arguments or ()), *reporting))
        seen = observe(replace(script, invocation=started))
        if how.module == PYTEST and report.exists():
            seen = _of_tests(seen, report)
    if how.files:
        root = str(how.files.root)
        seen = seen.edited(lambda text: text.replace(str(copy), root))
    return seen


def _in_copy(how: Invocation, files: ProjectFiles, copy: Path) -> Invocation:
    arguments = how.arguments and tuple(_moved(each, files, copy) for each in how.arguments)
    folder = Path(_moved(str(how.folder), files, copy))
    instruments = how.instruments and how.instruments.copy()
    if instruments and "projects" in instruments:
        instruments["projects"] = [str(copy), *instruments["projects"]]
    return replace(how, arguments=arguments, folder=folder, instruments=instruments)


def _moved(text: str, files: ProjectFiles, copy: Path) -> str:
    """A path inside the project, alone or as in `--out=PATH`, leads into the copy."""
    inside = rf"(?:^|(?<==)){re.escape(str(files.root))}(?=/|$)"
    return re.sub(inside, lambda _: str(copy), text, count=1)


def _of_tests(seen: Observation, report: Path) -> Observation:
    """Failed tests are a wrong result. The traceback has a line for each."""
    passed, failed = [], {}
    for test in ElementTree.parse(report).iter("testcase"):
        if problems := [each for each in test if each.tag in ("failure", "error")]:
            said = problems[0].get("message", "")
            last_line = (problems[0].text or "").strip().rpartition("\n")[2].removeprefix("E ")
            failed[_id_of(test)] = squeeze(last_line if said == "collection failure" else said)
        elif test.find("skipped") is None:
            passed.append(_id_of(test))
    ended = _PYTEST_ENDED.match(seen.message)
    code = ended[1] if ended else ""
    missing = [_MISSING_MODULE.match(each) for each in failed.values()]
    if not passed and missing and missing[0]:
        return replace(seen, outcome="raises", type="ModuleNotFoundError", message=missing[0][1])
    if code == _NONE_FOUND or not (passed or failed):
        return replace(seen, fault=seen.fault or "pytest ran no test. Check its arguments")
    seen = replace(seen, passed_tests=tuple(passed))
    if not failed or not ended:
        return seen
    message = f"{len(failed)} of {count(len(failed) + len(passed), 'test')} failed"
    return replace(
        seen,
        outcome="wrong",
        message=message if code == _SOME_FAILED else f"{message}, and pytest stopped there",
        failed_tests=tuple(failed),
        traceback="\n".join(f"{name}: {said}" for name, said in failed.items()),
    )


def _id_of(test: ElementTree.Element) -> str:
    """As pytest spells it. The report has its file, and its module and classes with dots."""
    file, scope, name = (test.get(key, "") for key in ("file", "classname", "name"))
    module = file.removesuffix(".py").replace("/", ".")
    if not scope:
        return file or name
    if not scope.startswith(module):  # it is inherited from a class in another file
        return f"{scope}::{name}"
    return "::".join([file, *filter(None, scope.removeprefix(module).split(".")), name])


def lack_shown_by(seen: Observation) -> str:
    """The remedy, if the program failed for want of a file or a package."""
    kinds = seen.type, *seen.bases
    if "ModuleNotFoundError" in kinds and not re.search(r"named 'torch[.']", seen.message):
        return "Give it its packages with --with or --requirements."
    if "FileNotFoundError" in kinds:
        return (
            "Start the command in the folder that the program expects, or name that with --cwd. "
            "Its home folder is an empty one."
        )
    return ""
