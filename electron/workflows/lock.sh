# shellcheck shell=bash
# One run at a time works in a workflow's folder. The lock's one line is: OWNER RUN_KEY DESCRIPTION...
# When its run ends, it becomes FILE.last, which so changes with every run.

# usage: jd_last_run FILE
jd_last_run() {
  [ ! -e "$1.last" ] || cat "$1.last"
}

# Prints the description of another owner's run, if one has the lock. usage: jd_lock FILE OWNER RUN_KEY DESCRIPTION
jd_lock() {
  local owner description
  mkdir -p "${1%/*}" || return
  (set -C && echo "$2 $3 $4" >"$1") 2>/dev/null && return
  { read -r owner _ description <"$1"; } 2>/dev/null
  # An owner never has two runs here, so a lock of its own is one that it could not remove.
  if [ "${owner:-$2}" = "$2" ]; then echo "$2 $3 $4" >"$1"; else echo "$description"; fi
}

# usage: jd_unlock FILE RUN_KEY
jd_unlock() {
  local key
  { read -r _ key _ <"$1"; } 2>/dev/null
  [ "$key" != "$2" ] || mv -f "$1" "$1.last"
}
