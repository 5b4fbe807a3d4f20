name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # A build runs on no older glibc or macOS than the one that it was made on.
        os: [ubuntu-22.04, macos-14, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install -e ".[dev]"
      - name: The tag names this version
        run: test "$(dsh-gc --version)" = "dsh-gc, version ${GITHUB_REF_NAME#v}"
      - run: python tools/build_standalone.py dist --pack
      - run: pytest tests/test_standalone.py
        env:
          DSH_GC_STANDALONE: ${{ github.workspace }}/dist/dsh-gc
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/dsh-gc-*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: cat ./*.sha256 > SHA256SUMS && rm ./*.sha256 && sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" dsh-gc-* SHA256SUMS --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
