name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        include:
          # A build runs on no older glibc than its libraries were made for, and pip takes the newest that fit.
          - { system: linux-x64, runner: ubuntu-24.04, container: "almalinux:8" }
          - { system: linux-arm64, runner: ubuntu-24.04-arm, container: "almalinux:8" }
          - { system: darwin-arm64, runner: macos-15 }
          - { system: darwin-x64, runner: macos-15-intel }
          - { system: win32-x64, runner: windows-latest }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - if: matrix.container
        run: dnf install -y binutils bzip2 git tar which
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: build
          create-args: python=3.11 pip
          # SQLite would otherwise bring ICU, which doubles the engine's size.
          condarc: '{ channels: [conda-forge], pinned_packages: ["icu <0.0a0"] }'
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: python -m pip install -e . hypothesis pyinstaller pytest
      - run: python tools/release.py tag "$GITHUB_REF_NAME"
      - run: python tools/build_standalone.py dist --pack
      - if: matrix.container
        run: python tools/release.py glibc dist/dsh-gc
      - run: python tools/build_packages.py dist --engine dist/dsh-gc
      - run: pytest tests/test_standalone.py tests/test_packages.py
        env:
          DSH_GC_STANDALONE: dist/dsh-gc
          DSH_GC_PACKAGES: dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/dsh-gc-*-*
          if-no-files-found: error
      - if: matrix.system == 'linux-x64'
        run: python -m pip wheel --no-deps --wheel-dir common . && cp dist/dsh-gc-[0-9]*.tgz common
      - if: matrix.system == 'linux-x64'
        uses: actions/upload-artifact@v4
        with:
          name: common
          path: common

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      attestations: write
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: python -m pip install click && python tools/release.py sums dist
      - uses: actions/attest-build-provenance@v2
        with:
          subject-checksums: dist/SHA256SUMS
      - name: npm
        run: |
          # Only the first release needs a token: npm trusts a workflow once the packages exist.
          registry=$(npm config get registry)
          [[ -z $NPM_TOKEN ]] || npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          python tools/release.py npm dist
        env:
          NPM_CONFIG_PROVENANCE: "true"
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
      - run: mkdir wheel && cp dist/*.whl wheel
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheel
          skip-existing: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
