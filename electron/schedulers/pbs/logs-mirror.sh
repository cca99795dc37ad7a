# shellcheck shell=bash
# usage: jd_mirror DESCRIPTOR PATH
# Copies what the job writes to that descriptor to the path, as it grows. Fails if the path's folder is missing.
jd_mirror() {
  [ -d "$(dirname -- "$2")" ] || return
  [ -f "/proc/$$/fd/$1" ] && [ ! "/proc/$$/fd/$1" -ef "$2" ] || return 0
  (trap '' HUP INT TERM USR1 USR2; tail -c +1 -f --pid=$$ <"/proc/$$/fd/$1" >"$2" &) 2>/dev/null
  # Delivery may fail, as Torque's does in silence for a path with a space, so the copy is completed at the end.
  printf -v jd_flush '%s(cd %q && cat /proc/$$/fd/%d 1<>%q) 2>/dev/null;' "$jd_flush" "$PWD" "$1" "$2"
  # shellcheck disable=SC2064
  trap "$jd_flush" EXIT
}
jd_flush=
