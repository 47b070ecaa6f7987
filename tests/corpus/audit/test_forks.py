"""Every script of the corpus gives the same outcome forked and fresh."""

import os
import re
import zlib

import pytest

from tests.support.project import MATRIX
from torchcases.builds.targets import choose_targets
from torchcases.engine.cases import check_all
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script, Settings
from torchcases.model.timeline import entry_at

# "1/3" checks the second of three shares of the corpus, where there is no time for all of it.
SHARE, SHARES = map(int, os.environ.get("AUDIT_SHARE", "0/1").split("/"))


def is_erratic(case, which, runner):
    """A bug that reads stray memory differs between two fresh runs as well."""
    return which == "repro" and len(entry_at(case.timeline("cpu"), runner.version).outcomes) > 1


def facts(seen):
    """Addresses, process ids and temporary folders differ between any two runs."""
    message = re.sub(r"0x[0-9a-f]+|\d{4,}|torchcases-\S+", "", seen.message)
    return seen.outcome, seen.type, message, seen.at, seen.warnings


@pytest.mark.parametrize("release", ["1.11", "2.13", "latest"])
def test_forked_and_fresh_runs_agree(cases, release):
    chosen = [case for case in cases if zlib.crc32(case.name.encode()) % SHARES == SHARE]
    wanted = [(case, which) for case in chosen for which in ("repro", "fixed")]
    (target,) = choose_targets([release], [], "cpu", MATRIX)
    with target.acquire() as build, Runner(build, "cpu", Settings()) as runner:
        results = [future.result() for future in check_all(runner, wanted)]
        assert [r for r in results if r.verdict.fails(strict=True)] == []
        assert [r for r in results if r.note] == [], "a fork was overruled"
        assert runner.notes == []
        ran = [(pair, r.observed) for pair, r in zip(wanted, results, strict=True) if r.observed]
        forked = {
            Script.of(*pair): seen
            for pair, seen in ran
            if not seen.fresh and not is_erratic(*pair, runner)
        }
        fresh = runner.map(lambda script: runner.observe(script, fresh=True), forked)
        pairs = dict(zip(forked, zip(forked.values(), fresh, strict=True), strict=True))

    assert len(pairs) >= 0.85 * len(ran)
    differing = {s.path: (facts(a), facts(b)) for s, (a, b) in pairs.items()}
    assert {path: (a, b) for path, (a, b) in differing.items() if a != b} == {}
