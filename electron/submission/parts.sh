# shellcheck shell=bash disable=SC2154,SC2034
# Continues a job in parts. jd_ask_scheduler sets jd_seconds_left, and jd_fate to one of:
# running, interrupted (by its limit or a preemption), requeued, ended, or nothing if there was no answer.
# jd_take_warning says whether a signal is a warning that the script's directives have asked for.
# jd_is_success_late says whether the scheduler would now take exit code 0 for a time-out.
# As signals are caught meanwhile, all of these use backticks (see jd_catch).

jd_fate='' jd_warn_at='' jd_ends_at='' jd_is_warned='' jd_stops_itself='' jd_continues='' jd_must_requeue=''

jd_is_last() { [ "$jd_part" -ge "$jd_parts" ]; }

# Fails unless this task goes on from a run that timed out. Each line holds a task, its output log and its error log.
jd_copy_earlier_logs() {
  local output errors
  IFS=$'\037' read -r _ output errors < <(LC_ALL=C grep -a -s -m 1 -e "^$jd_task"$'\037' "$jd_directory/earlier-logs") || return
  [ -z "$output" ] || [ -e "$output" ] || echo "Jobdeck: $output, the log of the run that timed out, is gone." >&2
  [ ! -f "$output" ] || [ "$output" -ef /dev/stdout ] || cat "$output"
  [ ! -f "$errors" ] || [ "$errors" -ef /dev/stderr ] || cat "$errors" >&2
  return 0
}

# A part may have been stopped in the middle of a line. usage: jd_end_line DESCRIPTOR
jd_end_line() { [ ! -f "/proc/$$/fd/$1" ] || [ -z "$(tail -c 1 "/proc/$$/fd/$1" 2>/dev/null)" ] || echo >&"$1"; }

# Fails for a part beyond the last, which a scheduler may start after losing a node.
jd_begin_part() {
  jd_part=$((jd_restarts + 1))
  export JOBDECK_PART=$jd_part JOBDECK_PARTS=$jd_parts JOBDECK_DONE=$jd_directory/done.$jd_task
  if [ "$jd_part" -gt "$jd_parts" ]; then
    echo "Jobdeck: all $jd_parts parts have been used, so the script was not run again." >&2
    return 1
  fi
  [ ! -e "$JOBDECK_DONE" ] || rm -f "$JOBDECK_DONE"
  if [ "$jd_part" != 1 ] || jd_copy_earlier_logs; then
    jd_end_line 1
    jd_end_line 2
    echo "Jobdeck: part $jd_part of at most $jd_parts starts on $(uname -n)." >&2
  fi
  if [ -e "$jd_directory/finished.$jd_task" ]; then
    echo "Jobdeck: the script had succeeded just after its time limit, so it is not run again." >&2
    jd_script() { :; }
  fi
  ! jd_is_last || jd_forbid_requeue
  if [ "$jd_part_seconds" -gt 0 ] && { [ "$jd_limit_seconds" = 0 ] || [ "$jd_part_seconds" -lt "$jd_limit_seconds" ]; }; then
    jd_limit_seconds=$jd_part_seconds jd_stops_itself=1
  fi
  [ "$jd_warn_seconds" = 0 ] || jd_warn_at=0
}

# Whether signal $2 is in a mask of /proc/PID/status.
jd_in_mask() { [ $((0x${1: -8} >> (`kill -l "$2"` - 1) & 1)) = 1 ]; }

# Signals the topmost processes that handle the warning, as it would kill any other.
# A shell runs its trap only after its foreground command, so that command is signalled too.
# usage: jd_warn_tree PID [foreground-only]
jd_warn_tree() {
  local name value caught=0 blocked=0 ignored=0 child below=$2
  while read -r name value; do
    case $name in SigCgt:) caught=$value ;; SigBlk:) blocked=$value ;; SigIgn:) ignored=$value ;; esac
  done <"/proc/$1/status" || return
  # A script's background commands ignore SIGQUIT. What becomes of them is for its trap to say.
  [ -z "$2" ] || ! jd_in_mask "$ignored" QUIT || return
  case `readlink "/proc/$1/exe"` in
    */sh | */bash | */dash | */ksh | */zsh | */tcsh)
      # With a trap on EXIT, bash catches every fatal signal, and then only the script's text tells.
      if jd_in_mask "$caught" "$jd_warn_signal" && { [ -n "$jd_traps_warning" ] || ! jd_in_mask "$caught" SYS; }; then
        jd_warned="$jd_warned $1" below=foreground-only
      fi
      ;;
    *)
      # A launcher such as srun blocks the signal and waits for it.
      if jd_in_mask "$caught" "$jd_warn_signal" || jd_in_mask "$blocked" "$jd_warn_signal"; then
        jd_warned="$jd_warned $1"
        return
      fi
      ;;
  esac
  for child in `echo "$jd_parents" | awk -v parent="$1" '$2 == parent { print $1 }'`; do jd_warn_tree "$child" "$below"; done
}

# Asks again when the time has come, as the limit may have been raised or the job suspended meanwhile.
jd_plan_warning() {
  jd_ask_scheduler
  if [ -z "$jd_fate" ]; then
    jd_warn_at=$((SECONDS + 30))
  elif [ "$jd_fate" != running ] || [ -z "$jd_seconds_left" ]; then
    jd_warn_at=''
  elif [ "$jd_seconds_left" -gt "$jd_warn_seconds" ]; then
    jd_warn_at=$((SECONDS + jd_seconds_left - jd_warn_seconds))
  else
    jd_ends_at=$((SECONDS + jd_seconds_left))
  fi
}

jd_warn_if_due() {
  [ -n "$jd_warn_at" ] && [ "$SECONDS" -ge "$jd_warn_at" ] || return 0
  [ -n "$jd_ends_at" ] || { jd_plan_warning; return; }
  jd_warned='' jd_parents=`cat /proc/[0-9]*/stat | awk '{ pid = $1; sub(/^.*[)] /, ""); print pid, $2 }'`
  jd_warn_tree "$jd_child"
  jd_warn_at=''
  if [ -n "$jd_warned" ]; then
    echo "Jobdeck: sending SIG$jd_warn_signal, as $((jd_ends_at - SECONDS)) s are left." >&7
    jd_is_warned=1
    # shellcheck disable=SC2086
    kill "-$jd_warn_signal" $jd_warned
  elif [ $((jd_ends_at - SECONDS)) -gt 10 ]; then
    # The program may still be starting, or the next one in the script may handle it.
    jd_warn_at=$((SECONDS + 5))
  else
    echo "Jobdeck: no warning was sent, as no process of this job handles SIG$jd_warn_signal." >&7
  fi
}

# At once on SIGTERM, as the SIGKILL that follows will not wait for a slow script.
jd_part_signalled() {
  ! jd_take_warning "$1" || jd_is_warned=1
  [ "$1" = TERM ] && [ -z "$jd_continues" ] && ! jd_is_last || return 0
  jd_ask_scheduler
  case $jd_fate in
    requeued) jd_continues=1 ;;
    interrupted) jd_continues=1 && jd_next_part 'That is tried once more when the script has ended.' ;;
    '') echo "Jobdeck: the scheduler did not say why this job is being stopped, so it is not continued." >&7 ;;
  esac
}

# After a warning, not even exit code 0 shows that the work is done.
jd_is_unfinished() { [ -n "$jd_is_warned" ] && [ ! -e "$JOBDECK_DONE" ]; }

# Whether the script made way for the time limit.
jd_is_cut_short() {
  case $jd_stopped_by in
    guard) [ -n "$jd_stops_itself" ] ;;
    signal) false ;;
    *) [ "$jd_status" = "$jd_next_part_code" ] || jd_is_unfinished ;;
  esac
}

# Decides whether another part follows.
jd_end_part() {
  ! jd_is_cut_short || jd_stopped_by=limit jd_how='exit 1' jd_status=1
  if jd_is_last; then
    [ "$jd_stopped_by" != limit ] || echo "Jobdeck: the last part is over, and the script has not said that it is done." >&2
    return
  fi
  [ -z "$jd_continues" ] || return 0
  case $jd_stopped_by.$jd_status in
    guard.*) return 0 ;;
    # A part that runs nothing reports the success.
    -.0) jd_is_success_late && : >"$jd_directory/finished.$jd_task" && jd_fate=interrupted ;;
    *) jd_ask_scheduler ;;
  esac
  case $jd_fate.$jd_stopped_by in
    requeued.*) jd_continues=1 ;;
    interrupted.* | running.limit) jd_continues=1 jd_must_requeue=1 ;;
    running.signal) ! jd_is_unfinished || jd_continues=1 jd_must_requeue=1 ;;
  esac
}

# The log is descriptor 7. Were it the shell's own error output, bash would tell there of the script's death.
# usage: jd_next_part WHAT_FOLLOWS_A_REFUSAL
jd_next_part() {
  jd_requeue || {
    echo "Jobdeck: this job could not be requeued. $1" >&7
    jd_continues=''
  }
}

# Last of all, as a requeue ends the wrapper.
jd_leave_part() { [ -z "$jd_must_requeue" ] || jd_next_part 'It is not continued.' 7>&2; }
