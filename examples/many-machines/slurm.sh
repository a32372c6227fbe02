#!/bin/sh
# A hunt in shards, as a Slurm job array. The result is in DIR/merged, and the exit code is merge's.
#     slurm.sh 16 results --bench mine.yaml --runs 1000000
# Options for sbatch go in its variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT.
set -eu
usage="usage: slurm.sh SHARDS DIR [OPTION OF HUNT ...]"
shards=${1:?$usage} out=${2:?$usage}
shift 2
mkdir -- "$out" # a new folder, so that an old shard cannot stand in for one that was lost

array=$(sbatch --parsable --array="1-$shards" --output="$out/shard-%a.log" \
    "$(dirname "$0")/shard.sbatch" "$shards" "$out" "$@")

# Not afterok: a shard that finds a failure exits with 1. Both jobs go on if this script is ended.
status=0
sbatch --wait --job-name=liftbench-merge --dependency="afterany:${array%%;*}" --chdir="$out" \
    --output=merge.log --wrap='liftbench merge shard-*/ --out merged' || status=$?
cat -- "$out/merge.log"
exit "$status"
