# shellcheck shell=bash
# Prints the folder of the nearest such file, a NUL, and its start. usage: jd_nearest FOLDER NAME BYTES
jd_nearest() {
  local folder=${1%/}
  until [ -f "$folder/$2" ]; do
    [ -n "$folder" ] || return 0
    folder=${folder%/*}
  done
  # One that a stranger left in a folder such as /tmp is not the project's.
  [ -O "$folder/$2" ] || [ ! -k "$folder/" ] || return 0
  printf '%s/\0' "$folder"
  head -c "$3" "$folder/$2"
}
