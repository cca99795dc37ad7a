# shellcheck shell=bash
# Calls jd_marks or jd_absent on many paths. It fails only if the folder is not there.
@marks@
jd_absent() {
  local path
  for path in "$@"; do [ -e "$path" ] || printf '%s\n' "$path"; done
}
cd @folder@ || exit
@calls@
true
