# shellcheck shell=bash

# What tells whether files have changed: the checksum of a small one, the time and size of a large one.
jd_file_marks() {
  local format=(-f '%m %z %N')
  ! stat -c %s / >/dev/null 2>&1 || format=(-c '%Y %s %n')
  find -L "$@" -type f \( -size -2049 -exec cksum {} + -o -exec stat -L "${format[@]}" {} + \)
}

# Changes whenever a file, a link or anything in a folder is written. Unlike its time of modification, no copy keeps it.
jd_stamp() {
  local format=(-f '%Fc %i')
  ! stat -c %s / >/dev/null 2>&1 || format=(-c '%z %i')
  { stat "${format[@]}" "${1%/}"; find -L "$1" -exec stat -L "${format[@]}" {} +; } 2>/dev/null | cksum
}

jd_marks() {
  local path
  for path in "$@"; do
    [ ! -d "$path" ] || printf '%s %s\n' "$(jd_file_marks "$path" | LC_ALL=C sort | cksum)" "$path"
  done
  jd_file_marks "$@" -prune
}
