name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # the tests use Debian 12's searx
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a test runs the examples of an earlier release
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
          update-environment: false
        id: newest
      - run: |
          git config --global --add safe.directory '*'
          PATH="$PATH:$(dirname '${{ steps.newest.outputs.python-path }}')" bash .ci/run
