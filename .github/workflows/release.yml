name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # SQLite needs a C compiler, so each archive is built on its own system.
  archive:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest] # an old glibc runs on more systems
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26.x' # go.mod would give exactly 1.26.0
          check-latest: true
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - run: make test-dist
      - uses: actions/upload-artifact@v7
        with:
          name: archive-${{ matrix.os }}
          path: dist/*.tar.gz
          if-no-files-found: error
      - if: runner.os == 'Linux'
        run: make test

  draft:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes 'See CHANGELOG.md.' -- *.tar.gz SHA256SUMS
