# shellcheck shell=bash
# Prints when a file was last changed, and then its start. usage: jd_script FILE BYTES
jd_script() {
  [ -f "$1" ] && date -r "$1" +%s && head -c "$2" "$1"
}
