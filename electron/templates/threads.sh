#!/bin/bash
set -euo pipefail

# As many threads as the job was given CPUs.
threads=${SLURM_CPUS_PER_TASK:-${NCPUS:-${PBS_NUM_PPN:-${NSLOTS:-${LSB_DJOB_NUMPROC:-}}}}}
export OMP_NUM_THREADS=${threads:-${OMP_NUM_THREADS:-$(getconf _NPROCESSORS_ONLN)}}
export MKL_NUM_THREADS=$OMP_NUM_THREADS OPENBLAS_NUM_THREADS=$OMP_NUM_THREADS

echo "Running with $OMP_NUM_THREADS threads"
"${PROGRAM/#\~/$HOME}" "$@"
