# The cases on the newest torch nightly, its lost names, and two hunts against the newest release.
# See docs/nightlies.md.
# No pull request starts this workflow, so none can reach a GPU runner.
name: Nightly

on:
  schedule:
    - cron: "23 15 * * *"
  workflow_dispatch:
    inputs:
      forget:
        description: Start from no baseline, which accepts scripts that no longer run
        type: boolean
        default: false

permissions: {}

env:
  TORCHCASES_NIGHTLY_INDEX: ${{ vars.TORCHCASES_NIGHTLY_INDEX }}
  TORCHCASES_NIGHTLY_MAX_AGE: ${{ vars.TORCHCASES_NIGHTLY_MAX_AGE }}
  TORCHCASES_CUDA_TAG: ${{ vars.TORCHCASES_CUDA_TAG }}

jobs:
  cpu:
    name: CPU
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    env:
      DEVICE: cpu
    steps: &cases
      - &checkout
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - &python
        uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.12"
      - &install
        run: python -m pip install .
      - run: torchcases run --torch nightly --variants --device "$DEVICE" --json "results/$DEVICE-nightly.json"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: results-${{ env.DEVICE }}
          path: results
          overwrite: true
      - if: ${{ !cancelled() }}
        run: python -m torchcases.ci names nightly --device "$DEVICE" --json names/tonight.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: names-${{ env.DEVICE }}
          path: names
          overwrite: true

  # Without a runner this is skipped, and the report's first line says so.
  cuda:
    name: CUDA
    if: vars.GPU_RUNNER != ''
    runs-on: ${{ vars.GPU_RUNNER }}
    timeout-minutes: 180
    permissions:
      contents: read
    env:
      DEVICE: cuda
    steps: *cases

  # A job of its own fetches the last run's findings, so that no token is near torch's code.
  open-findings:
    name: Open findings
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      matrix:
        device: [cpu, cuda]
    permissions:
      actions: read # the last run's baseline
      contents: read
    env:
      DEVICE: ${{ matrix.device }}
      BASELINE: baseline-nightly${{ matrix.device == 'cuda' && '-cuda' || '' }}
    steps:
      - *checkout
      - *python
      - *install
      - &previous
        id: previous
        if: ${{ !inputs.forget }}
        run: python -m torchcases.ci previous nightly --device "$DEVICE"
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - &baseline
        if: steps.previous.outputs.run
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: ${{ env.BASELINE }}
          run-id: ${{ steps.previous.outputs.run }}
          github-token: ${{ github.token }}
          path: previous
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: open-findings-${{ env.DEVICE }}
          path: previous/findings.json
          if-no-files-found: ignore
          overwrite: true

  # The fixed seed makes the same calls every night. The night's seed makes new ones, and runs the
  # scripts of the findings that are still open.
  hunt:
    name: Hunt on CPU
    needs: open-findings
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy: &seeds
      fail-fast: false
      matrix:
        hunt: [fixed, tonight]
    permissions:
      contents: read
    env:
      DEVICE: cpu
      HUNT: ${{ matrix.hunt }}
    steps: &hunt
      - *checkout
      - *python
      - *install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: open-findings-${{ env.DEVICE }}
          merge-multiple: true
          path: previous
      - run: >-
          torchcases hunt --good latest --bad nightly --device "$DEVICE" --json "hunts/$HUNT.json"
          ${TONIGHT:+--seed "$(date -u +%Y%m%d)" ${OPEN:+--again previous/findings.json}}
        env:
          TONIGHT: ${{ matrix.hunt == 'tonight' && 'yes' || '' }}
          OPEN: ${{ hashFiles('previous/findings.json') }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: hunts-${{ env.DEVICE }}-${{ matrix.hunt }}
          path: hunts
          overwrite: true

  hunt-cuda:
    name: Hunt on CUDA
    needs: open-findings
    if: vars.GPU_RUNNER != ''
    runs-on: ${{ vars.GPU_RUNNER }}
    timeout-minutes: 360
    strategy: *seeds
    permissions:
      contents: read
    env:
      DEVICE: cuda
      HUNT: ${{ matrix.hunt }}
    steps: *hunt

  # Only the reports may write to issues, and they run no case. Each device has its own, since a
  # job can wait a day for a GPU runner that is offline.
  report:
    name: Report on CPU
    needs: [cpu, hunt]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    concurrency:
      group: rolling-issue # every report edits it, and builds on the baseline of the last
      queue: max # by default only one job may wait, and the next cancels it
    permissions: &reporting
      actions: read # the last run's baseline
      contents: read
      issues: write # the rolling issue
    env:
      DEVICE: cpu
      BASELINE: baseline-nightly
    steps: &report
      - *checkout
      - *python
      - *install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: results-${{ env.DEVICE }}*
          merge-multiple: true
          path: results
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: hunts-${{ env.DEVICE }}-*
          merge-multiple: true
          path: hunts
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: names-${{ env.DEVICE }}
          merge-multiple: true
          path: names
      - *previous
      - *baseline
      - run: python -m torchcases.ci report nightly --device "$DEVICE" --hunts hunts --names names/tonight.json ${SIDE_BRANCH:+--no-issue}
        env:
          GITHUB_TOKEN: ${{ github.token }}
          GPU_RUNNER: ${{ vars.GPU_RUNNER }}
          SIDE_BRANCH: ${{ github.event_name != 'schedule' && github.ref_name != github.event.repository.default_branch && 'yes' || '' }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ env.BASELINE }}
          path: report
          overwrite: true

  report-cuda:
    name: Report on CUDA
    needs: [cuda, hunt-cuda]
    if: ${{ !cancelled() && vars.GPU_RUNNER != '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    concurrency:
      group: rolling-issue
      queue: max
    permissions: *reporting
    env:
      DEVICE: cuda
      BASELINE: baseline-nightly-cuda
    steps: *report
