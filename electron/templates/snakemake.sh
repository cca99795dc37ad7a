#!/bin/bash
set -euo pipefail

# Its jobs would inherit these, and they clash with what the rules ask for.
unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_CPUS_PER_TASK SLURM_TRES_PER_TASK SLURM_CPU_BIND

if [ "${JOBDECK_PARTS:-1}" -gt 1 ]; then
  echo "Snakemake cannot continue in parts, as its jobs and its lock outlive a part. Give it time for the whole run." >&2
  exit 2
fi

options=(--jobs "$JOBS" --rerun-incomplete)
[ -z "${SNAKEFILE:-}" ] || options+=(--snakefile "${SNAKEFILE/#\~/$HOME}")

if [ -n "${PROFILE:-}" ]; then
  options+=(--profile "${PROFILE/#\~/$HOME}")
elif [[ " $* " =~ \ --(cluster|drmaa|executor|profile|slurm) ]] || [ -n "${SNAKEMAKE_PROFILE:-}" ]; then
  echo "The arguments or the default profile say how to submit jobs."
elif [ -z "${SLURM_JOB_ID:-}" ]; then
  echo "Name a profile that submits to this scheduler, or give --cluster or --executor under Arguments." >&2
  exit 2
elif [[ $(snakemake --version) == 7.* ]]; then
  options=(--slurm --default-resources "${options[@]}")
else
  options=(--executor slurm --default-resources "${options[@]}")
fi

exec snakemake "${options[@]}" "$@"
