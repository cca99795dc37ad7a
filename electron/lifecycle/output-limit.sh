# shellcheck shell=bash
shopt -u failglob

# Prints "size JOB KILOBYTES" for the paths together. usage: jd_measure JOB [PATH...]
jd_measure() {
  local id=$1
  shift
  # Without a path, du would measure the current folder.
  du -skH /dev/null "$@" 2>/dev/null |
    awk -v id="$id" '/^[0-9]+\t/ { sum += $1 } END { printf "size %s %.0f\n", id, sum }'
}
