# shellcheck shell=bash
# Prints and removes at most $2 wrapper events from the inbox folder $1, then prints the cluster's time.
jd_empty_inbox() {
  local limit=$2 file line
  cd "$1" 2>/dev/null || return 0
  set --
  for file in *; do
    [ -f "$file" ] && read -r line <"$file" || continue
    echo "$line"
    set -- "$@" "$file"
    [ $# -lt "$limit" ] || break
  done
  [ $# = 0 ] || { echo "now $(date +%s)"; rm -f -- "$@"; }
}
