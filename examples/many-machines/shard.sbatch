#!/bin/sh
# One task of the array that slurm.sh submits.
#SBATCH --job-name=liftbench-hunt
#SBATCH --cpus-per-task=1
set -eu
shards=$1 out=$2
shift 2
exec liftbench hunt --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "$SLURM_CPUS_PER_TASK" \
    --out "$out/shard-$SLURM_ARRAY_TASK_ID" "$@"
