# A stranger's code runs here, so only on GitHub's own machines, and with no token to speak of.
name: Pull request

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    name: Tests, lint and cases
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - &checkout
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 2 # the merge, and the base that it is compared with
          persist-credentials: false
      - &python
        uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
      - run: .ci/run

  audit:
    name: Audit of every script
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - *checkout
      - *python
      - run: python -m pip install nox
      - run: nox -s audit
      - run: nox -s tests -- -m slow

  changed:
    name: Changed cases at their boundaries
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - *checkout
      - *python
      - run: python -m pip install .
      - run: python -m torchcases.ci changed HEAD^
