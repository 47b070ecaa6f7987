"""Writing throwaway cases."""

from textwrap import dedent

HEAD = """\
format = 1
title = "Something goes wrong"
kind = "{kind}"
sources = ["https://example.org/report/{name}"]
tags = ["autograd"]
explanation = "Why it happens, and why the fix is right."
"""
OK = '[[cpu]]\nsince = "1.0.1"\noutcome = "ok"\n'
PASSES = "import torch\nassert torch.ones(1)[0] == 1\n"
FAILS = "import torch\nassert torch.ones(1)[0] == 2, 'one is not two'\n"
FAILS_IN_A_FORK = "import sys, torch\nassert '_torchcases_worker.server' not in sys.modules\n"
BUG = '[[cpu]]\nsince = "1.0.1"\noutcome = "wrong"\nbug = true\n'
LATER = '[[cpu]]\nsince = "2.16.0"\noutcome = "ok"\n'


def write_case(
    root, name, *, repro=PASSES, fixed=PASSES, timeline=OK, kind="framework-bug", top=""
):
    folder = root / name
    folder.mkdir(parents=True)
    head = HEAD.format(name=name, kind=kind) + (f"{top}\n" if top else "")
    (folder / "case.toml").write_text(f"{head}\n{dedent(timeline)}")
    (folder / "repro.py").write_text(dedent(repro))
    (folder / "fixed.py").write_text(dedent(fixed))
    return folder
