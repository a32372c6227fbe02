# A nightly hunt in four shards, for a project made by `liftbench init`.
# Save it as .github/workflows/hunt.yml. It takes liftbench from the cache that test.yml saves.
name: hunt
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  RUNS: 100000
  SEED: ${{ github.run_number }}

jobs:
  hunt:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false  # a shard that finds a failure must not cancel the others
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - run: command -v zstd || (apt-get update -qq && apt-get install -y -qq zstd)
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: .cache
          key: liftbench-${{ hashFiles('ci/liftbench.conf') }}
      - run: sh ci/run build
      - run: >-
          liftbench hunt --bench benches/virtual.yaml --runs "$RUNS" --seed "$SEED"
          --shard "$SHARD" --out shard
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard

  merge:
    needs: hunt
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: command -v zstd || (apt-get update -qq && apt-get install -y -qq zstd)
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: .cache
          key: liftbench-${{ hashFiles('ci/liftbench.conf') }}
      - run: sh ci/run install
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: liftbench merge shards/*/ --out merged
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: merged
          path: merged
