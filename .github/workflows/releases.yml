# The cases on every release in matrix.toml, one job a build, and the site. See docs/nightlies.md.
# No pull request starts this workflow, so none can reach a GPU runner.
name: Release matrix

on:
  schedule:
    - cron: "41 4 * * 1"
  workflow_dispatch:
    inputs:
      forget:
        description: Start from no baseline, which accepts scripts that no longer run
        type: boolean
        default: false

permissions: {}

env:
  TORCHCASES_TORCH_INDEX: ${{ vars.TORCHCASES_TORCH_INDEX }}
  TORCHCASES_CUDA_TAG: ${{ vars.TORCHCASES_CUDA_TAG }}

jobs:
  plan:
    name: Plan
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      cpu: ${{ steps.plan.outputs.cpu }}
      cuda: ${{ steps.plan.outputs.cuda }}
    steps:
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
      - id: plan
        run: python -m torchcases.ci plan

  cpu:
    name: ${{ matrix.torch }} on CPU
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        torch: ${{ fromJSON(needs.plan.outputs.cpu) }}
    env:
      DEVICE: cpu
      TORCH: ${{ matrix.torch }}
    steps: &cases
      - *checkout
      - *python
      - *install
      - run: torchcases run --torch "$TORCH" --variants --device "$DEVICE" --discard --json "results/$DEVICE-$TORCH.json"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: results-${{ env.DEVICE }}-${{ matrix.torch }}
          path: results
          overwrite: true

  # Without a runner this is skipped, and the report's first line says so.
  cuda:
    name: ${{ matrix.torch }} on CUDA
    needs: plan
    if: vars.GPU_RUNNER != ''
    runs-on: ${{ vars.GPU_RUNNER }}
    timeout-minutes: 120
    continue-on-error: true # an old release may have no kernels for the card; the report decides
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        torch: ${{ fromJSON(needs.plan.outputs.cuda) }}
    env:
      DEVICE: cuda
      TORCH: ${{ matrix.torch }}
    steps: *cases

  # Only the reports may write to issues, and they run no case. Each device has its own, since a
  # job can wait a day for a GPU runner that is offline.
  report:
    name: Report on CPU
    needs: cpu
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
      BASELINE: baseline-releases
    steps: &report
      - *checkout
      - *python
      - *install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: results-${{ env.DEVICE }}*
          merge-multiple: true
          path: results
      - id: previous
        if: ${{ !inputs.forget }}
        run: python -m torchcases.ci previous releases --device "$DEVICE"
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - if: steps.previous.outputs.run
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: ${{ env.BASELINE }}
          run-id: ${{ steps.previous.outputs.run }}
          github-token: ${{ github.token }}
          path: previous
      - run: python -m torchcases.ci report releases --device "$DEVICE" ${SIDE_BRANCH:+--no-issue}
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
    needs: cuda
    if: ${{ !cancelled() && vars.GPU_RUNNER != '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    concurrency:
      group: rolling-issue
      queue: max
    permissions: *reporting
    env:
      DEVICE: cuda
      BASELINE: baseline-releases-cuda
    steps: *report

  site:
    name: Build the site
    needs: [cpu, cuda]
    if: ${{ !cancelled() && (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - *checkout
      - *python
      - *install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      # A surprise makes this exit 1, and belongs on the site.
      - run: torchcases report results --html site || test -f site/index.html
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: site

  publish:
    name: Publish the site
    needs: site
    if: ${{ !cancelled() && needs.site.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    concurrency: pages
    permissions:
      id-token: write # proves to Pages where the site was built
      pages: write # the deployment
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
