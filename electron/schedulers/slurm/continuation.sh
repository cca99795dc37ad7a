# shellcheck shell=bash disable=SC2154,SC2034
# Slurm signals a job at its limit and tells why, and it requeues a job even while ending it. For the backticks, see jd_catch.
jd_slurm() (
  @environment@
  "$@"
)

# A job that is cancelled during a preemption's grace time looks like a preempted one, except in accounting.
jd_was_preempted() {
  [ $(($2 - $1)) -gt 1 ] || return 0
  for _ in 1 2 3 4 5; do
    case `jd_slurm sacct --noheader --allocations --parsable2 --format=State --jobs="@id@"` in
      PREEMPTED*) return 0 ;;
      RUNNING*) sleep 1 ;;
      *) return 1 ;;
    esac
  done
  return 1
}

jd_ask_scheduler() {
  local row state restarts preempted end reason
  jd_fate='' jd_seconds_left=''
  row=`jd_slurm squeue --noheader --states=all --jobs="@id@" --Format='State:|,RestartCnt:|,PreemptTime:|,EndTime:|,Reason:|'`
  IFS='|' read -r state restarts preempted end reason _ <<<"$row"
  [ -n "$restarts" ] || return
  case $end in *[!0-9]*) ;; *) jd_seconds_left=$((end - `date +%s`)) ;; esac
  case $preempted in *[!0-9]*) preempted='' ;; esac
  if [ "$restarts" -gt "$jd_restarts" ]; then
    jd_fate=requeued
  elif [ "$state" = RUNNING ]; then
    jd_fate=${preempted:+interrupted} && jd_fate=${jd_fate:-running}
  elif [ "$reason" = TimeLimit ] || { [ -n "$preempted" ] && jd_was_preempted "$preempted" "$end"; }; then
    jd_fate=interrupted
  else
    jd_fate=ended
  fi
}

# No limit is under a minute, so a shorter job need not ask.
jd_is_success_late() {
  [ "$SECONDS" -ge 50 ] && jd_ask_scheduler && [ "$jd_fate" = running ] && [ "${jd_seconds_left:-9}" -le 2 ]
}

jd_requeue() (jd_slurm scontrol requeue "@id@" 2>&7)
jd_forbid_requeue() { jd_slurm scontrol update JobId="@id@" Requeue=0; }

jd_signal_steps() {
  jd_slurm squeue --noheader --steps --jobs="@id@" --format=%i | grep -q '\.[0-9]' && jd_slurm scancel --signal="$1" "@id@"
}

jd_take_warning() {
  [ "$1" = @warning@ ] || return
  jd_signal_steps @forSteps@
}
