# shellcheck shell=bash
# Knows a process by host, pid and start time, so that a reused pid or a zombie is never taken for a job.

# A Mac's `uname -n` changes with the network it is on.
jd_host() { scutil --get LocalHostName 2>/dev/null || uname -n; }

# Prints when a process started; nothing if it is gone or a zombie.
jd_birth() {
  local stat boot
  if [ -r "/proc/$$/stat" ]; then
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 0
    { read -r boot </proc/sys/kernel/random/boot_id; } 2>/dev/null
    # shellcheck disable=SC2086
    set -- ${stat##*) }
    [ "$1" = Z ] || echo "$boot/${20}"
  else
    LC_ALL=C TZ=UTC ps -o stat= -o lstart= -p "$1" | awk '$1 !~ /^Z/ { $1 = ""; gsub(/ /, "/"); print }'
  fi
}

jd_alive() { [ "$(jd_birth "$1")" = "$2" ]; }

# The job's process group, all descendants, and (where /proc tells) whatever left both but kept the token.
jd_tree() {
  {
    ps -A -o pid= -o ppid= -o pgid= -o stat= | awk -v job="$1" '
      $4 !~ /^Z/ { parent[$1] = $2; if ($3 == job) ours[$1] }
      END { do { added = 0; for (pid in parent) if (!(pid in ours) && parent[pid] in ours) { ours[pid]; added = 1 } } while (added)
            for (pid in ours) print pid }'
    grep -lF "JOBDECK_TREE=$2." /proc/[0-9]*/environ | cut -d/ -f3
  } 2>/dev/null | sort -u
}

# TERM once to each, then KILL for whatever is still there five seconds later.
jd_end_tree() {
  local pids pid left deadline=$((SECONDS + 5))
  pids=$(jd_tree "$1" "$2")
  # Most jobs leave nothing, and each search reads every process of the host.
  [ -n "$pids" ] || { kill -KILL -- "-$1"; return; }
  # shellcheck disable=SC2086
  kill -TERM $pids
  while [ -n "$pids" ] && [ "$SECONDS" -le "$deadline" ]; do
    sleep 0.2
    left=
    for pid in $pids; do [ -z "$(jd_birth "$pid")" ] || left="$left $pid"; done
    pids=$left
  done
  # shellcheck disable=SC2046,SC2086
  kill -KILL -- "-$1" $pids $(jd_tree "$1" "$2")
} 2>/dev/null

# DIRECTORY TOKEN PID STATE. Stands in for a supervisor that was killed. Why comes first, as SIGKILL leaves no record.
jd_stop_orphan() {
  [ -s "$1/stopped" ] || echo "$4 $jd_now 0" >"$1/stopped"
  jd_end_tree "$3" "$2"
}

# DIRECTORY TOKEN. Prints: job TOKEN PID STARTED STATE ...; nothing for a job that is gone without a trace.
jd_look() {
  local host supervisor supervisor_birth job job_birth started limit ending state=
  { read -r host supervisor supervisor_birth job job_birth started limit <"$1/process"; } 2>/dev/null || return 0
  if [ "$host" != "$jd_here" ]; then
    state="elsewhere $host"
  elif jd_alive "$supervisor" "$supervisor_birth"; then
    state="running $jd_now $host"
  elif jd_alive "$job" "$job_birth"; then
    state="running $jd_now $host"
    if [ "$limit" -gt 0 ] && [ $((jd_now - started)) -gt "$limit" ]; then jd_stop_orphan "$1" "$2" "$job" timed_out & fi
  else
    { read -r state <"$1/stopped"; } 2>/dev/null
  fi
  # Read last: a supervisor writes this just before it exits.
  { read -r ending <"$1/ending"; } 2>/dev/null && state=$ending
  [ -z "$state" ] || echo "job $2 $supervisor $started $state"
}

# DIRECTORY TOKEN. The supervisor obeys the file, also on another host; a job that has lost it is ended from here.
jd_cancel() {
  local host supervisor supervisor_birth job job_birth _
  { read -r host supervisor supervisor_birth job job_birth _ <"$1/process"; } 2>/dev/null || return 0
  if ! : >"$1/cancel" || ! jd_alive "$supervisor" "$supervisor_birth"; then
    [ "$host" = "$jd_here" ] && jd_alive "$job" "$job_birth" && jd_stop_orphan "$1" "$2" "$job" cancelled &
  fi
}

jd_here=$(jd_host)
jd_now=$(date +%s)
