name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # The tests drive X11, pseudo-terminals and Debian's servers.
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install system packages, and PyTorch without CUDA, for which the disk is too small
        run: |
          .ci/packages
          python -m venv .venv
          .venv/bin/pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu
      - run: make lint resolve PYTHON=python
      # The reference photographs are not in the repository. With CI empty, the tests that need them are skipped.
      - run: CI='' OMP_NUM_THREADS=1 make test PYTHON=python ARGS="-n auto"

  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install system packages, and PyTorch without CUDA
        if: runner.os == 'Linux'
        run: |
          .ci/packages
          python -m pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu
      - name: Install
        run: python -m pip install --editable '.[dev]'
      - name: Build the bundle
        run: python -m PyInstaller --noconfirm build.spec
      - name: Test the bundle
        run: CI='' python -m pytest tests/bundle/check_bundle.py
      # An artifact's own zip would lose the links and the executable bit.
      - name: Pack
        run: tar -czf "fewcam-$RUNNER_OS.tar.gz" -C dist "$([ "$RUNNER_OS" = macOS ] && echo fewcam.app || echo fewcam)"
      - uses: actions/upload-artifact@v4
        with:
          name: fewcam-${{ runner.os }}
          path: fewcam-*.tar.gz
