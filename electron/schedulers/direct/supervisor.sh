# shellcheck shell=bash disable=SC2154
# Starts one job, enforces its walltime, and records how it ended. It outlives the connection and the app.
# Arguments: DIRECTORY TOKEN LIMIT_SECONDS LOG WRAPPER [ARGUMENT...]
directory=$1 token=$2 limit=$3 log=$4
shift 4

supervise() {
  local state=exited job birth supervisor status
  supervisor=$(exec sh -c 'echo "$PPID"')
  set -m
  JOBDECK_TREE=$token. bash "$@" >>"$log" 2>&1 &
  job=$!
  set +m
  SECONDS=0
  birth=$(jd_birth "$job")
  echo "$jd_here $supervisor $(jd_birth "$supervisor") $job ${birth:-gone} $jd_now $limit" >"$directory/process"
  while [ "$state" = exited ] && kill -0 "$job"; do
    if [ -e "$directory/cancel" ]; then
      state=cancelled
    elif [ "$limit" -gt 0 ] && [ "$SECONDS" -gt "$limit" ]; then
      state=timed_out
    else
      sleep 0.3
    fi
  done
  # Also after a normal end, as a scheduler would: the slot must really be free.
  jd_end_tree "$job" "$token"
  wait "$job"
  status=$?
  echo "$state $(date +%s) $status" >"$directory/ending"
}

set -m
supervise "$@" </dev/null >/dev/null 2>&1 &
until [ -s "$directory/process" ] || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
echo $!
