# shellcheck shell=bash disable=SC2154
set +eu

# Exactly one of this job and Jobdeck renames the file, so a submission that was given up never runs.
mv "$jd_directory/pending" "$jd_directory/started" 2>/dev/null
if [ -e "$jd_directory/revoked" ]; then
  echo "Jobdeck gave up on this submission before it started, so the script was not run." >&2
  exit 1
fi
[ -d "$jd_files" ] || echo "This node cannot see $jd_directory. Choose a job folder on shared storage." >&2

[ -n "$jd_restarts" ] || jd_restarts=$(($(awk 'NF == 8' "$jd_directory/record.$jd_task" 2>/dev/null | wc -l)))
jd_start="report $jd_token $jd_id $jd_task $jd_restarts $(uname -n) $(date +%s)"
# Appends a start or end event to the task's record, and drops it into the inbox.
jd_event() {
  echo "$2 ." >>"$jd_directory/record.$jd_task"
  [ -z "$jd_inbox" ] || echo "$2 ." >"$jd_inbox/$jd_token.$jd_task.$jd_restarts.$1"
} 2>/dev/null
jd_event start "$jd_start"
if ! jd_may_start; then
  echo "A job that this one needs did not succeed, so the script was not run." >&2
  jd_event end "$jd_start $(date +%s) exit 1 parent"
  exit 1
fi
if ! jd_begin_part; then
  jd_event end "$jd_start $(date +%s) exit 1 spare"
  exit 1
fi
# A log may be appended to, so Jobdeck is told where this run's output begins. A pipe or an empty file costs no process.
jd_holds_text() { [ -f "/dev/fd/$1" ] && [ -s "/dev/fd/$1" ]; }
jd_size_of() { if jd_holds_text "$1"; then wc -c <"/dev/fd/$1" | tr -d ' '; else echo 0; fi; }
if jd_holds_text 1 || jd_holds_text 2; then
  { echo "logs $(jd_size_of 8) $(jd_size_of 9) ." >>"$jd_directory/record.$jd_task"; } 8>&1 9>&2 2>/dev/null
fi
jd_webhook start

jd_signals='HUP INT QUIT ABRT USR1 USR2 ALRM TERM XCPU URG'
jd_caught='' jd_stopped_by=-

# Bash 5.2 gives up with a syntax error if a trap falls due just as it expands $(...). So what runs after this uses backticks.
jd_catch() {
  for jd_signal in "$@"; do
    # shellcheck disable=SC2064
    trap "jd_caught=\"\$jd_caught $jd_signal\"" "$jd_signal"
  done
}

# A background command ignores SIGINT. Before bash 4.4 only job control undoes that, at the price of a new process group.
jd_is_old() { [ "${BASH_VERSINFO[0]}${BASH_VERSINFO[1]}" -lt 44 ]; }

jd_launch() {
  # shellcheck disable=SC2086
  jd_catch $jd_signals VTALRM
  ! jd_is_old || set -m
  (trap - INT QUIT && jd_script "$@") <&0 2>&7 6>&- 7>&- 8>&- 9>&- &
  jd_child=$!
  # At once: only with job control does bash tell of every death by signal.
  set -m
}

# Passes signals on, except one it got itself: that was sent to the whole job, so the script has it already.
jd_witness() {
  # shellcheck disable=SC2086
  jd_catch $jd_signals
  while read -r jd_signal jd_child || [ $? -gt 128 ]; do
    [ -n "$jd_child" ] || continue
    case $jd_caught in
      *" $jd_signal"*) jd_caught=${jd_caught/ $jd_signal/} ;;
      *) kill "-$jd_signal" "$jd_child" ;;
    esac
  done
}

# Where the script has left our process group, the witness leaves it too, and so misses the same signals.
jd_post_witness() {
  jd_is_old || { jd_witness; exit; }
  # shellcheck disable=SC2086
  jd_catch $jd_signals
  set -m
  jd_witness <&0 &
  until wait; do :; done
}

jd_time_limit() {
  # shellcheck disable=SC2086
  trap '' $jd_signals
  read -r jd_child || exit
  read -r -t "$jd_limit_seconds" || kill -VTALRM $$ || exit
  read -r -t 10 || ! kill -0 $$ || kill -KILL "$jd_child"
}

jd_pass_on() {
  local caught=$jd_caught signal
  jd_caught=
  # A scheduler signals the job's processes one after another.
  : "`sleep 0.2`"
  for signal in $caught; do
    if [ "$signal" = VTALRM ]; then
      jd_stopped_by=guard
      kill -TERM -- "-$jd_child" || kill -TERM -- "-$$" || kill -TERM "$jd_child"
    else
      [ "$signal$jd_stopped_by" != TERM- ] || jd_stopped_by=signal
      _=`echo "$signal $jd_child" >&9` || kill "-$signal" "$jd_child"
      jd_part_signalled "$signal"
    fi
  done
}

# Short at first, for a script that ends at once. Each rest is a process, and a node may start hundreds of tasks together.
jd_rests=0
jd_rest() {
  case $((jd_rests++)) in
    [0-3]) : "`sleep 0.1`" ;;
    ?) : "`sleep 0.4`" ;;
    *) : "`sleep 1`" ;;
  esac
}

jd_supervise() {
  jd_start_sampler
  [ "$jd_limit_seconds" = 0 ] || exec 8> >(jd_time_limit >/dev/null 2>&1 7>&-)
  exec 9> >(exec >/dev/null 2>&1 7>&- 8>&- && jd_post_witness)
  jd_launch "$@"
  [ "$jd_limit_seconds" = 0 ] || echo "$jd_child" >&8
  # No `wait` for a live script: a signal that comes just as it ends makes bash lose its status, and hang.
  while :; do
    if [ -n "$jd_caught" ]; then
      jd_pass_on
    elif kill -0 "$jd_child"; then
      jd_warn_if_due
      jd_rest
    else
      jobs >&2
      wait "$jd_child"
      jd_status=$?
      [ -n "$jd_caught" ] || break
    fi
  done
  set +m
  [ "$jd_limit_seconds" = 0 ] || (echo >&8)
}

# Both `exit 139` and SIGSEGV give status 139; only for the exit does `jobs` list that number.
jd_notices=$jd_directory/notices.$jd_task
{ echo >"$jd_notices"; } 2>/dev/null || jd_notices=/dev/null
jd_supervise "$@" 7>&2 2>>"$jd_notices"
jd_how="exit $jd_status"
if [ "$jd_status" -gt 128 ] && [ -f "$jd_notices" ] && ! grep -q "^\[.*[ (]${jd_status}[ )].*jd_script" "$jd_notices"; then
  jd_how="signal $((jd_status - 128))"
fi
rm -f "$jd_directory/notices.$jd_task" 2>/dev/null
jd_end_part
if [ "$jd_stopped_by" = guard ]; then
  echo "Jobdeck stopped this job at its run-time limit of $jd_limit_seconds s." >&2
  jd_how='signal 15' jd_status=143
fi
jd_end_sampler
jd_afterwards
jd_event end "$jd_start `date +%s` $jd_how $jd_stopped_by"
jd_leave_part
jd_webhook end

if [ "${jd_how% *}" = signal ]; then
  ulimit -c 0
  # Not bash's own kill, as bash never dies of SIGQUIT.
  ! type -P kill >/dev/null || exec kill "-${jd_how#* }" $$
  exec sh -c "kill -${jd_how#* } \$\$; exit $jd_status"
fi
exit "$jd_status"
