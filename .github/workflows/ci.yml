name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/tilepath
            ~/.cargo/registry
          key: build-${{ hashFiles('**/Cargo.lock') }}
      - run: .ci/run
