#!/bin/sh
# A hunt in shards, with GNU parallel. The result is in DIR/merged, and the exit code is merge's.
#     parallel.sh 4 results --bench mine.yaml --runs 100000
# Options for parallel itself, such as other machines, go in the variable PARALLEL.
set -eu
usage="usage: parallel.sh SHARDS DIR [OPTION OF HUNT ...]"
shards=${1:?$usage} out=${2:?$usage}
shift 2
mkdir -- "$out" # a new folder, so that an old shard cannot stand in for one that was lost

# A shard that finds a failure exits with 1. It is merge that says whether any is missing.
seq "$shards" | parallel --quote --tag --workdir "$PWD" \
    liftbench hunt --shard "{}/$shards" --jobs 1 --out "$out/shard-{}" "$@" || true
exec liftbench merge "$out"/shard-*/ --out "$out/merged"
