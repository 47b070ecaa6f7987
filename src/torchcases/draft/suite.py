"""The files with which `init` starts a suite."""

import json
from collections.abc import Sequence

from torchcases.model.suite import DEFAULT_CASES

FIRST_CASE = "first_case"
WORKFLOW = ".github/workflows/torch-cases.yml"

_SETTINGS = """\
format = 1
cases = "{cases}"

# Installed over each torch build. A folder, such as ".", is a project of your own.
packages = {packages}

# The builds that run, record and sweep use, unless you name others.
torch = {torch}

# Packages that are compiled against torch, such as torchvision, need PyPI's larger builds.
# source = "pypi"
"""

_SCRIPT = """\
import torch
{imports}
# Replace this with a call of your own code, and a check against a value that you can work out.
x = torch.tensor([1.0, 2.0], requires_grad=True)
(x * x).sum().backward()
assert x.grad.tolist() == [2.0, 4.0], x.grad
"""

_CASE = '''\
format = 1
title = "Autograd works with our packages imported"
kind = "framework-bug"
sources = ["No known upstream report"]
devices = ["cpu"]
explanation = """
It guards against a release that breaks the imports. While it passes everywhere there is nothing to
fix, so fixed.py is the same script.
"""
'''

_WORKFLOW = """\
# torchcases is on no package index. Set the repository variable TORCHCASES_SOURCE to what pip
# should install, such as git+https://HOST/torchcases@COMMIT.
name: Torch cases

on:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    working-directory: FOLDER

jobs:
  cases:
    name: ${{ github.event_name == 'schedule' && 'Nightly torch' || 'Our releases' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.12"
      - run: python -m pip install "${SOURCE:?set the repository variable TORCHCASES_SOURCE}"
        env:
          SOURCE: ${{ vars.TORCHCASES_SOURCE }}
      - run: torchcases lint
      - if: github.event_name != 'schedule'
        run: torchcases run --discard
      - if: github.event_name == 'schedule'
        run: torchcases run --torch nightly
"""


def settings_text(packages: Sequence[str], torch: Sequence[str]) -> str:
    lists = {"packages": packages, "torch": torch}
    quoted = {key: json.dumps(list(items), ensure_ascii=False) for key, items in lists.items()}
    return _SETTINGS.format(cases=DEFAULT_CASES, **quoted)


def first_case(modules: Sequence[str]) -> dict[str, str]:
    imports = "".join(f"import {module}  # noqa: F401\n" for module in modules)
    script = _SCRIPT.format(imports=f"\n{imports}" if imports else "")
    return {"case.toml": _CASE, "repro.py": script, "fixed.py": script}


def workflow_text(folder: str) -> str:
    """`folder` is the suite's, from the top of its repository."""
    return _WORKFLOW.replace("FOLDER", json.dumps(folder))
