# shellcheck shell=bash
# Prints the end of a task's log and its records, as two words of base64. usage: jd_ending LOG RECORD...
jd_ending() {
  local log=$1
  shift
  echo "$(tail -c @tailBytes@ "$log" | base64 | tr -d '\n') $(cat "$@" | base64 | tr -d '\n')"
} 2>/dev/null
# Listing a folder first refreshes what NFS remembers of it.
ls @folders@ >/dev/null 2>&1
@calls@
