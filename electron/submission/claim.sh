# shellcheck shell=bash
# The cluster's half of submitting once. jd_submit, jd_reclaim and jd_revoke take a submission's DIRECTORY and TOKEN,
# and print: claim TOKEN WORD [DETAIL...]. A reply's lines follow, each after `out TOKEN` or `err TOKEN`.
# The file $jd_sent lists every token that reached the submit command, and outlasts the jobs' folders.
# A job's steps start as few processes as they can, since each costs about a quarter of what sbatch does.

# Runs a command whose files only the user can read. The job itself must inherit the user's own umask.
jd_privately() {
  local status
  umask 077
  "$@"
  status=$?
  umask "$jd_umask"
  return "$status"
}

jd_quote() {
  # In a UTF-8 locale, `read` takes the newline after a Latin-1 letter for part of that letter.
  local line LC_ALL=C
  while IFS= read -r line || [ -n "$line" ]; do printf '%s %s\n' "$1" "$line"; done <"$2"
}

jd_print_claim() {
  local time
  if [ -e "$1/abandoned" ]; then
    echo "claim $2 abandoned"
  elif { read -r jd_status time <"$1/reply.status"; } 2>/dev/null; then
    echo "claim $2 replied $jd_status $time"
    jd_quote "out $2" "$1/reply.out"
    jd_quote "err $2" "$1/reply.err"
  else
    echo "claim $2 silent"
  fi
}

# Runs jd_command in a process group of its own, so that it outlives this request and the connection,
# though not by more than two minutes.
jd_run_detached() {
  set -m
  {
    set +m
    jd_command >"$1/reply.out" 2>"$1/reply.err"
    echo "$? $jd_began" >"$1/reply.status"
    echo
  } </dev/null 2>/dev/null | { read -r -t 120 || kill -KILL 0; } >/dev/null 2>&1 &
  wait $! 2>/dev/null
  set +m
}

# The steps of jd_check. Each takes the TOKEN first, and prints the claim's word if it fails.
jd_make_folders() {
  local token=$1 folder
  shift
  for folder in "$@"; do
    [ -d "$folder" ] || mkdir -p "$folder" || { echo "claim $token unprepared"; return 1; }
  done
}

# Without its working folder, Slurm would run the job in /tmp and call it a success.
# usage: jd_enter TOKEN WORKDIR SUBMIT_FROM
jd_enter() {
  cd "$2" && cd "$3" || { echo "claim $1 no-workdir"; return 1; }
}

# The steps of jd_write. usage: jd_write_file PATH CONTENT
jd_write_file() {
  printf %s "$2" >"$1"
}

# usage: jd_write_program PATH CONTENT
jd_write_program() {
  mkdir -p "${1%/*}" && jd_write_file "$@" && chmod u+x "$1"
}

# For a file that all of a job's submissions share. A running job may be reading it, so it is never emptied or changed.
# It is only completed, where an earlier try was cut short. usage: jd_write_once PATH CONTENT
jd_write_once() {
  local written='' LC_ALL=C
  if [ -e "$1" ]; then
    IFS= read -r -d '' written <"$1"
    case $2 in "$written"?*) ;; *) return 0 ;; esac
  fi
  printf %s "$2" 1<>"$1"
}

# Comes before a request's submissions. usage: jd_begin SENT_LIST
jd_begin() {
  jd_sent=$1
  jd_began=$(date +%s)
  jd_umask=$(umask)
  jd_status=first
}

# Whoever makes the directory owns the submission. It lies in the job's folder, which the first submission makes too.
jd_claim() {
  [ ! -d "${1%/*}" ] || { mkdir "$1"; return; }
  # One at a time, the error names only the folder that is at fault.
  mkdir "${1%/*}" "$1" 2>/dev/null || { mkdir -p "${1%/*}" && mkdir "$1"; }
}

jd_fill() {
  jd_write && jd_write_file "$1/pending" '' && echo "$2" >>"$jd_sent"
}

# Needs jd_check, jd_write and jd_command, which claim.ts writes for each job.
jd_submit() {
  if [ "$jd_status" = first ]; then
    SECONDS=0
  elif [ "$jd_status" != 0 ] || [ "$SECONDS" -gt 2 ]; then
    # A scheduler that has just refused, or is slow, is not asked again before Jobdeck has heard of it.
    echo "claim $2 untried"
    return 0
  fi
  jd_status=
  jd_check || return 0
  if jd_privately jd_claim "$1"; then
    jd_privately jd_fill "$@" || { echo "claim $2 unprepared"; return 0; }
    [ -e "$1/closed" ] || jd_run_detached "$1"
  elif [ ! -d "$1" ]; then
    echo "claim $2 unprepared"
    return 0
  fi
  jd_print_claim "$@"
}

# If the list has gone too, nothing shows that these tokens were not sent. usage: jd_assume_sent TOKEN...
jd_assume_sent() {
  [ -e "$jd_sent" ] || (umask 077 && mkdir -p "${jd_sent%/*}" && printf '%s\n' "$@" >>"$jd_sent")
}

# The wrapper renames `pending` to `started`, so they are looked for in that order.
jd_was_purged() {
  local name
  grep -qxF "$2" "$jd_sent" 2>/dev/null || return 1
  for name in pending started revoked abandoned reply.status; do
    [ ! -e "$1/$name" ] || return 1
  done
}

# Winning the claim proves that the request never ran, and that a late copy of it never will, unless its files were purged.
jd_reclaim() {
  ! jd_was_purged "$@" || { echo "claim $2 purged"; return; }
  (umask 077 && mkdir -p "${1%/*}" && mkdir "$1" && : >"$1/abandoned") 2>/dev/null
  jd_print_claim "$@"
}

# Races the wrapper for the file `pending`. Without that file, nothing has been submitted yet,
# and a request that is still writing will find `closed`.
jd_revoke() {
  # A node with a disk of its own would never see the revocation.
  [ ! -e "$1/unshared" ] || { echo "claim $2 stuck"; return; }
  [ -e "$1/pending" ] || [ -e "$1/started" ] || : >"$1/closed"
  if [ -e "$1/pending" ]; then
    mv "$1/pending" "$1/revoked"
  elif [ ! -e "$1/started" ]; then
    : >"$1/revoked"
  fi
  if [ -e "$1/revoked" ]; then
    echo "claim $2 revoked"
  elif [ -e "$1/started" ]; then
    echo "claim $2 started"
    find "$1" -name 'record.*' -exec awk '/^report /' {} +
  else
    echo "claim $2 stuck"
  fi
}
