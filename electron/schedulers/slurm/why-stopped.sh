# shellcheck shell=bash
# slurmstepd writes the cause to the job's standard error before it sends the signal.
[ -f "/proc/$$/fd/2" ] || return
case $(tail -c 1048576 "/proc/$$/fd/2" | grep -a "\*\*\* JOB $SLURM_JOB_ID ON .* CANCELLED AT " | tail -n 1) in
  '') ;;
  *'TIME LIMIT'*) echo timed_out ;;
  *REQUEUE*) echo requeued ;;
  *PREEMPTION* | *'NODE FAILURE'*) echo interrupted ;;
  *) echo cancelled ;;
esac
