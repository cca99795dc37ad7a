# shellcheck shell=bash
# Turns one login shell into a server of concurrent requests. Needs bash 3.2 and POSIX tools.
# In:  ID SECONDS MAX_BYTES SCRIPT, on one line, the script escaped for printf %b.
#      A long script has the next line to itself, and \LENGTH in its place.
# Out: MARK ID KIND DATA, where KIND is O or E (quoted by printf %q) and then o or e (base64), x (status), t (timed out) or . (done).

# Lines stay under 512 bytes, the most that every system writes to a pipe at once.
# macOS's base64 prints one endless line, on which its awk would take quadratic time, so fold comes between them.
jd_send_encoded() {
  head -c "$2" | base64 | fold -b -w 400 | awk -v tag="$jd_mark $jd_id $1" '
    { data = data $0
      for (at = 1; length(data) - at >= 400; at += 400) { print tag, substr(data, at, 400); fflush() }
      data = substr(data, at) }
    END { if (data != "") print tag, data }' >&4
}

# Most commands print little, and then start none of those programs. An older `read` changes some control bytes.
# usage: jd_send KIND QUOTED_KIND MAX_BYTES
jd_send() {
  local LC_ALL=C count text
  for ((count = BASH_VERSINFO[0] < 4 ? 0 : 20; count > 0; count--)); do
    IFS= read -r -d '' -n 100 text || count=-1
    [ -z "$text" ] || printf '%s %q\n' "$jd_mark $jd_id $2" "$text" >&4
    [ "$count" != -1 ] || return
    [ "${#text}" = 100 ] || printf '%s\n' "$jd_mark $jd_id $2 \$'\\000'" >&4
  done
  jd_send_encoded "$1" "$3"
}

# Prints one line when all is sent.
jd_run() {
  {
    (shopt -u lastpipe 2>/dev/null; eval "$jd_script") 2>&3 3>&- 4>&- | jd_send o O "$jd_max"
    echo "$jd_mark $jd_id x ${PIPESTATUS[0]}" >&4
  } 3>&1 | jd_send e E 65536
  echo
}

# Runs as a process group of its own and ends the whole group, so nothing is left behind.
jd_request() {
  set +m
  trap - EXIT HUP TERM PIPE
  # From bash 4.2 on, this saves a process for each of our three pipes.
  shopt -s lastpipe
  jd_run | if read -r -t "$jd_seconds"; then
    echo "$jd_mark $jd_id ." >&4
  else
    echo "$jd_mark $jd_id t" >&4
    kill -KILL 0
  fi
  kill -KILL 0
}

jd_end_requests() {
  for jd_group in $(jobs -p); do kill -KILL -- "-$jd_group"; done
}

# With a time limit, `read` makes several system calls for each byte, so here a watchdog keeps the time.
jd_read_long() {
  (sleep "$2" && kill $$) </dev/null 4>&- &
  if [ "${BASH_VERSINFO[0]}" -ge 5 ]; then read -r -N "$1" jd_script; else read -r jd_script; fi || exit
  kill -KILL -- "-$!"
}

jd_serve() {
  jd_mark=$1
  # Undo what a profile may have set.
  set +eufC +o pipefail +o allexport
  unset IFS CDPATH TMOUT
  exec 4>&1 >/dev/null 2>&1
  trap jd_end_requests EXIT
  trap exit HUP TERM PIPE
  set -m
  echo "$jd_mark 0 ." >&4
  # A line cut short by a broken link fails the read and never runs.
  # Heartbeats are empty lines; without them the link is dead and this shell leaves.
  while read -r -t "$2" jd_id jd_seconds jd_max jd_script; do
    [ -n "$jd_id" ] || continue
    case $jd_script in \\[1-9]*) jd_read_long "${jd_script#?}" "$2" ;; esac
    printf -v jd_script %b "$jd_script"
    jd_request </dev/null &
    jobs
  done
  exit
}
