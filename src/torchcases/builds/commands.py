"""`builds list`, `builds install` and `builds prune`."""

import shutil
from collections.abc import Callable

from torchcases.builds.nightly import channel_target, night_of
from torchcases.builds.recipe import recipes_for
from torchcases.builds.store import Store, Stored
from torchcases.builds.targets import choose_targets, resolve_release
from torchcases.errors import CannotRun, Exit, UsageError
from torchcases.model.devices import BY_NAME
from torchcases.model.matrix import Matrix
from torchcases.model.versions import parse_version
from torchcases.util.text import complain, printable


def list_builds(device: str, matrix: Matrix) -> Exit:
    store = Store()
    others = {stored.path: stored for stored in store.stored()}
    print(f"{'torch':<8} {'source':<12} {'python':<8} {'numpy':<8} state")
    for version in matrix.listed(device):
        recipe = recipes_for(version, device, matrix)[0]
        state = "installed" if store.has(recipe) else "-"
        if store.has(recipe):
            others.pop(store.prefix(recipe), None)
        if version == matrix.default and not BY_NAME[device].is_gpu:
            state += " (default)"
        print(f"{recipe.torch:<8} {recipe.origin:<12} {recipe.python:<8} {recipe.numpy:<8} {state}")
    for stored in others.values():
        if stored.suite:
            print(
                printable(f"Also installed: the packages of {stored.suite} over {stored.version}")
            )
        elif stored.version:
            print(printable(f"Also installed: {stored.version} from {stored.origin}"))
        else:
            print(printable(f"Unfinished: {stored.path.name}"))
    free = (
        f", {shutil.disk_usage(store.root).free / 1e9:.0f} GB free" if store.root.is_dir() else ""
    )
    print(f"Cache: {store.root}{free}")
    return Exit.OK


def install_builds(versions: list[str], device: str, matrix: Matrix) -> Exit:
    if not versions:
        raise UsageError(
            "name the builds to install, as in `torchcases builds install 2.4 latest`."
        )
    code = Exit.OK
    for target in choose_targets(versions, [], device, matrix, to_run=False):
        try:
            with target.acquire() as build:
                print(build.python)
        except CannotRun as error:
            complain(error)
            code = error.exit_code
    return code


def prune_builds(versions: list[str], matrix: Matrix) -> Exit:
    store = Store()
    wanted = [] if "all" in versions else [_matcher(word, matrix) for word in versions]
    chosen = [each for each in store.stored() if not wanted or any(test(each) for test in wanted)]
    for stored in chosen:
        done = "Removed" if store.remove(stored.path) else "Kept, since it is in use:"
        print(printable(f"{done} {stored.path.name}"))
    if not chosen:
        print("No build to remove")
    if not store.clear_downloads():
        print("Kept the downloads, since an install is using them")
    return Exit.OK


def _matcher(word: str, matrix: Matrix) -> Callable[[Stored], bool]:
    """Which stored builds `word` names. `nightly` names every night."""
    if word == "packages":
        return lambda stored: bool(stored.suite)
    if (target := channel_target(word, "cpu", matrix)) is None:
        version = str(resolve_release(word, matrix))
        return lambda stored: stored.version == version

    def matches(stored: Stored) -> bool:
        if not stored.is_prerelease:
            return False
        night = night_of(parse_version(stored.version))
        return night == target.night if target.night else bool(night) == (word == "nightly")

    return matches
