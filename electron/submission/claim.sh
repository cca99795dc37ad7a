# shellcheck shell=bash
# The cluster's half of submitting once. Each function takes a submission's DIRECTORY and TOKEN,
# and prints: claim TOKEN WORD [DETAIL...]. A reply's lines follow, each after `out TOKEN` or `err TOKEN`.

jd_quote() {
  # In a UTF-8 locale, `read` takes the newline after a Latin-1 letter for part of that letter.
  local line LC_ALL=C
  while IFS= read -r line || [ -n "$line" ]; do printf '%s %s\n' "$1" "$line"; done <"$2"
}

jd_tell() {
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
jd_hand_over() {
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

# Comes before a request's submissions.
jd_begin() {
  jd_began=$(date +%s)
  jd_status=first
}

# Needs jd_check, jd_write and jd_command. Whoever makes the directory owns the submission.
jd_submit() {
  if [ "$jd_status" = first ]; then
    SECONDS=0
  elif [ "$jd_status" != 0 ] || [ "$SECONDS" -gt 2 ]; then
    # A scheduler that has just refused, or is slow, is not asked again before Jobdeck has heard of it.
    echo "claim $2 untried"
    return 0
  fi
  jd_status=
  jd_check "$2" || return 0
  if (umask 077 && mkdir "$1"); then
    (umask 077 && jd_write && : >"$1/pending") || { echo "claim $2 unprepared"; return 0; }
    [ -e "$1/closed" ] || jd_hand_over "$1"
  elif [ ! -d "$1" ]; then
    echo "claim $2 unprepared"
    return 0
  fi
  jd_tell "$@"
}

# Winning the claim proves that the request never ran, and that a late copy of it never will.
jd_reclaim() {
  (umask 077 && mkdir -p "${1%/*}" && mkdir "$1" && : >"$1/abandoned") 2>/dev/null
  jd_tell "$@"
}

# Races the wrapper for the file `pending`. Without that file, nothing has been handed over yet,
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
    find "$1" -name 'record.*' -exec cat {} +
  else
    echo "claim $2 stuck"
  fi
}
