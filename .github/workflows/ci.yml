# .ci/run on a hosted runner. It has no GPU, so the CUDA tests run on the emulator, and no public test vectors.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.1-devel-ubuntu24.04
    timeout-minutes: 60
    steps:
      - name: Install what the checkout and the scripts need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git python3 python3-venv
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: ci-logs
          path: build/ci-logs
