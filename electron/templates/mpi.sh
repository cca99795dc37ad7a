#!/bin/bash
# The scheduler's launcher starts this script once for each task.
set -euo pipefail

echo "Rank ${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${SLURM_PROCID:-0}}} on $(uname -n)"
exec "${PROGRAM/#\~/$HOME}" "$@"
