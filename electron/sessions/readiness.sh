# shellcheck shell=bash
# Prints JOB if its session has written FILE. usage: jd_if_ready JOB FILE
jd_if_ready() {
  # Listing a folder refreshes what NFS remembers of it.
  ls "${2%/*}" >/dev/null
  [ ! -s "$2" ] || echo "$1"
}
