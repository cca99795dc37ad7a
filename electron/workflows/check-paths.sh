# shellcheck shell=bash
# Calls jd_marks, jd_checksums or jd_absent on many paths. It fails only if the folder is not there.
@marks@
jd_absent() {
  local path
  for path in "$@"; do [ -e "$path" ] || printf '%s\n' "$path"; done
}
jd_checksums() {
  printf '%s\0' "$@" | jd_sums 2>/dev/null
}
cd @folder@ || exit
@calls@
true
