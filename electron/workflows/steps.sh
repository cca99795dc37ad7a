# shellcheck shell=bash disable=SC2154

# Waits for files that a shared file system may show late. Listing their folder refreshes what NFS remembers.
jd_await() {
  local since=$SECONDS
  for jd_missing in "$@"; do
    until [ -e "$jd_missing" ] || { ls "$(dirname "$jd_missing")/" >/dev/null 2>&1; [ -e "$jd_missing" ]; }; do
      [ $((SECONDS - since)) -lt "$jd_lag_seconds" ] || return 1
      sleep 1
    done
  done
}

# An output that was there before the task must have been written since, or an earlier result would pass for this one's.
jd_note_old_outputs() {
  local at
  jd_old_stamps=()
  for at in "${!jd_outputs[@]}"; do
    [ ! -e "${jd_outputs[at]}" ] || jd_old_stamps[at]=$(jd_stamp "${jd_outputs[at]}")
  done
}

jd_await_new_outputs() {
  local since=$SECONDS at
  for at in "${!jd_old_stamps[@]}"; do
    jd_missing=${jd_outputs[at]}
    while [ "$(jd_stamp "$jd_missing")" = "${jd_old_stamps[at]}" ]; do
      [ $((SECONDS - since)) -lt "$jd_lag_seconds" ] || return 1
      sleep 1
    done
  done
}

# A task's record says how it ended. A later run reuses the task by it.
# usage: jd_record STATUS [EXIT_CODE WHY]
jd_record() {
  {
    printf '\ntask %s\n' "$jd_step $JOBDECK_TASK $1 $jd_mark $jd_batch $jd_signature ${2:-0} ${3:-}"
    [ -z "$jd_input_marks" ] || printf '%s\n' "$jd_input_marks"
    [ "${#jd_outputs[@]}" = 0 ] || printf 'out %s\n' "${jd_outputs[@]}"
    echo .
  } >"$jd_record"
}

# The scheduler waits only for the end of a parent's array or group, so the parent's own records decide.
jd_parent_succeeded() {
  local since=$SECONDS tasks=$JOBDECK_STATE/$1/tasks rows row status mark
  rows=$(jd_rows_of "$1" due) || return
  for row in $rows; do
    while :; do
      status='' mark=''
      { read -r && read -r _ _ _ status mark _; } 2>/dev/null <"$tasks/$row"
      case "$status $mark" in
        "done $jd_mark") break ;;
        "failed $jd_mark" | "skipped $jd_mark") return 1 ;;
      esac
      [ $((SECONDS - since)) -lt "$jd_lag_seconds" ] || return 1
      sleep 1
      ls "$tasks" >/dev/null 2>&1
    done
  done
}

# A command may have left its last line of the log without an end, and the log cannot always be read to find out.
jd_say() {
  [ -z "$jd_line_may_be_open" ] || echo
  jd_line_may_be_open=''
  echo "Jobdeck: $1"
} >&2

# Variables start with jd_ from here on, as they would hide a column of the same name from the command.
jd_try() {
  jd_why='' jd_input_marks=''
  jd_record started || return
  if ! jd_await "${jd_inputs[@]}"; then
    jd_why="Its input ${jd_missing#./} does not exist"
    return 1
  fi
  [ "${#jd_inputs[@]}" = 0 ] || jd_input_marks=$(jd_marks "${jd_inputs[@]}" | sed 's/^/in /')
  for jd_path in "${jd_outputs[@]}"; do
    jd_path=${jd_path%/}
    [ -d "${jd_path%/*}/" ] || mkdir -p "${jd_path%/*}"
  done
  [ ! -e "$JOBDECK_RESULTS" ] || rm -f "$JOBDECK_RESULTS"
  [ -z "$JOBDECK_SCRATCH" ] || { rm -rf "$JOBDECK_SCRATCH" && mkdir -p "$JOBDECK_SCRATCH"; } || return
  jd_line_may_be_open=yes
  (jd_command) || return
  if ! jd_await "${jd_outputs[@]}"; then
    jd_why="It exited with 0, but did not leave its output ${jd_missing#./}"
  elif ! jd_await_new_outputs; then
    jd_why="It exited with 0, but did not write its output ${jd_missing#./}, which is from before. To keep that, touch it in the command"
  fi
  [ -z "$jd_why" ]
}

# usage: jd_run STEP SIGNATURE RETRIES HAS_SCRATCH
jd_run() {
  jd_retries=$3
  jd_step=$1 jd_signature=$2 jd_record=$JOBDECK_STATE/$1/tasks/$JOBDECK_TASK jd_input_marks=''
  export JOBDECK_STEP=$1 JOBDECK_RESULTS=$jd_record.json JOBDECK_SCRATCH=${4:+$JOBDECK_STATE/$1/scratch/$JOBDECK_TASK}
  for jd_at in "${!jd_inputs[@]}"; do [[ ${jd_inputs[jd_at]} =~ ^\.?/ ]] || jd_inputs[jd_at]=./${jd_inputs[jd_at]}; done
  for jd_at in "${!jd_outputs[@]}"; do [[ ${jd_outputs[jd_at]} =~ ^\.?/ ]] || jd_outputs[jd_at]=./${jd_outputs[jd_at]}; done
  [ -d "${jd_record%/*}" ] || mkdir -p "${jd_record%/*}"
  for jd_parent in $JOBDECK_PARENTS; do
    case " $jd_unsure " in *" ${jd_parent%:*} "*) ;; *) continue ;; esac
    jd_parent_succeeded "${jd_parent%:*}" && continue
    jd_say "$1 was not run, as ${jd_parent%:*} did not succeed."
    jd_record skipped
    jd_status=${jd_status:-1}
    return
  done
  [ "$JOBDECK_TASK" = task ] || jd_say "$1, row $JOBDECK_ROW (${JOBDECK_TASK%%-*})"
  jd_note_old_outputs
  while :; do
    jd_try
    jd_code=$?
    [ "$jd_code" != 0 ] || break
    jd_say "$1 failed. ${jd_why:-Exit code $jd_code}."
    if [ $((jd_retries--)) -le 0 ]; then
      jd_record failed "$jd_code" "$jd_why"
      jd_status=${jd_status:-$jd_code}
      return
    fi
  done
  [ ! -f "$JOBDECK_RESULTS" ] || cp "$JOBDECK_RESULTS" "$jd_job_results"
  jd_record 'done' || jd_status=1
}

# The tasks of a parent that concern this one. With `due`, a gathered parent's reused tasks are left out.
jd_rows_of() {
  case " $JOBDECK_PARENTS " in
    *" $1:plain "*) echo task ;;
    *" $1:row "*) echo "$JOBDECK_TASK" ;;
    *" $1:all "*) cat "$JOBDECK_STATE/$1/${2:-rows}" ;;
    *) echo "Jobdeck: $JOBDECK_STEP does not need a step $1." >&2 && return 1 ;;
  esac
}

# These three are for the steps' commands, and print one path on each line.
outputs_of() {
  local rows row line
  rows=$(jd_rows_of "$1") || return
  while read -r row; do
    while IFS= read -r line; do
      case $line in
        'out ./'*) printf '%s\n' "${line#out ./}" ;;
        'out '*) printf '%s\n' "${line#out }" ;;
      esac
    done <"$JOBDECK_STATE/$1/tasks/$row" || return
  done <<<"$rows"
}

results_of() { jd_paths_of "$1" tasks .json; }
scratch_of() { jd_paths_of "$1" scratch ''; }

jd_paths_of() {
  local rows row
  rows=$(jd_rows_of "$1") || return
  while read -r row; do printf '%s\n' "$JOBDECK_STATE/$1/$2/$row$3"; done <<<"$rows"
}
