name: test
on: [push, pull_request]

# A pull request from a fork gets no more than this, and neither variables nor secrets.
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      # A cache is found only with the compressor that saved it, and ci/run installs zstd.
      - run: command -v zstd || (apt-get update -qq && apt-get install -y -qq zstd)
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: .cache
          key: liftbench-${{ hashFiles('ci/liftbench.conf') }}
      - run: sh ci/run install
        id: install
      - run: XDG_CACHE_HOME="$PWD/.cache" sh ci/run
      # actions/cache by itself would save nothing when a test fails.
      - uses: actions/cache/save@v4
        if: ${{ always() && steps.install.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
        with:
          path: .cache
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: mikepenz/action-junit-report@v5
        if: ${{ !cancelled() }}
        with:
          report_paths: build/results/*/junit.xml
          annotate_only: true  # a check of its own would need the right to write
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results
          path: build/results
