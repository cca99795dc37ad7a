# shellcheck shell=bash
@environment@
running=$(@squeue@) || exit
# The first component stands for a heterogeneous job.
running=$(echo "$running" | sed 's/+0$//' | grep -E '^[0-9_]+$' | paste -s -d , -)
[ -n "$running" ] || { echo 'Only a running job can be requeued.' >&2; exit 1; }
@requeueRunning@
