name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[dev]"
      - run: ruff check .
      - run: ruff format --check .
      - run: lint-imports
      - run: mypy
      - if: runner.os == 'Linux'
        run: npm install && npm run check
      - run: pytest -n auto
      - if: runner.os == 'Linux'
        run: pytest benchmarks --size tiny --rounds 1

  packages:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # an earlier release is installed too
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: python -m pip install -e ".[dev]" && npm install
      - run: python tools/build_packages.py dist
      - run: pytest tests/test_packages.py tests/test_release.py tests/real_dsh/test_package.py
        env:
          DSH_GC_PACKAGES: dist
