#!/bin/bash
set -euo pipefail

# Its jobs would inherit these, and they clash with what the processes ask for.
unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_CPUS_PER_TASK SLURM_TRES_PER_TASK SLURM_CPU_BIND

# Java would size its heap by the node's memory, and not by this job's.
export NXF_OPTS=${NXF_OPTS:--Xms512m -Xmx3g}
[ -z "${EXECUTOR:-}" ] || export NXF_EXECUTOR=$EXECUTOR

options=(-ansi-log false -resume)
[ -z "${PROFILE:-}" ] || options+=(-profile "$PROFILE")

exec nextflow run "${PIPELINE/#\~/$HOME}" "${options[@]}" "$@"
