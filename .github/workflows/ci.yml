name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26.x' # go.mod would give exactly 1.26.0
          check-latest: true
      - run: make test

  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26.x' # go.mod would give exactly 1.26.0
          check-latest: true
      - run: make build
      - name: Compare the scores with the baseline
        run: >-
          bin/bench check experiments/ci.toml --baseline experiments/baselines/ci.json
          --out runs/gate/result.json --out runs/gate/junit.xml
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: runs/gate
