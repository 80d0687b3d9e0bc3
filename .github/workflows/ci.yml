name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    name: ${{ matrix.suite }} tests on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
        suite: [host, editor]
    steps:
      # Tests compare the bytes of checked-in files, and git for Windows would give them CRLF.
      - name: Keep line endings as they are committed
        if: runner.os == 'Windows'
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Install system packages on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends bubblewrap watchman python3 python3-venv zsh fish xvfb xauth fonts-dejavu-core
      - name: Install micromamba, with which the tests get llama.cpp and Ollama
        if: runner.os == 'Linux' && matrix.suite == 'host'
        uses: mamba-org/setup-micromamba@v2
      # Ubuntu's AppArmor denies these to bubblewrap, and to the tests that call unshare.
      - name: Allow user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install Watchman on macOS
        if: runner.os == 'macOS' && matrix.suite == 'host'
        run: brew install watchman
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - name: Run the host tests
        if: matrix.suite == 'host'
        run: npm run test:host
      # With a screen, the tests take desktop VS Code and not code-server.
      - name: Run the editor tests on a virtual screen
        if: matrix.suite == 'editor' && runner.os == 'Linux'
        run: xvfb-run --auto-servernum --server-args="-screen 0 1600x1200x24" npm run test:editor
      - name: Run the editor tests
        if: matrix.suite == 'editor' && runner.os != 'Linux'
        run: npm run test:editor
      - name: Keep the screenshots of failed tests
        if: failure() && matrix.suite == 'editor'
        uses: actions/upload-artifact@v4
        with:
          name: screenshots-${{ matrix.os }}
          path: test-results/
          if-no-files-found: ignore
          retention-days: 14

  package:
    name: Check and package
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - run: npm run check
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: forkpoint-*.vsix
          if-no-files-found: error
