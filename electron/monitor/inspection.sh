# shellcheck shell=bash

# Prints the whole lines of one task's record. usage: jd_record FILE
jd_record() {
  local line
  [ ! -r "$1" ] || while read -r line; do echo "$line"; done <"$1"
}

# Prints the records of all of a submission's tasks. usage: jd_records DIRECTORY
jd_records() {
  find "$1" -name 'record.*' -exec awk '/^report /' {} +
}

# Prints "log POSITION BASE64" with the end of a log, if it exists. usage: jd_log POSITION FILE
jd_log() {
  [ ! -f "$2" ] || echo "log $1 $(tail -c 4096 "$2" | base64 | tr -d '\n')"
}
