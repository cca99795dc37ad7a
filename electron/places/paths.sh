# shellcheck shell=bash
# Prints "absent POSITION", counting from 0, for each path at which there is nothing. usage: jd_absent PATH...
jd_absent() {
  local path position=0
  for path in "$@"; do
    [ -e "$path" ] || echo "absent $position"
    position=$((position + 1))
  done
}
