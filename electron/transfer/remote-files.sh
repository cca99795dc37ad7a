# shellcheck shell=bash
# What browsing and transfers ask of a cluster. Paths are absolute, so none can pass for an option.

# A record is "//MODE BYTES SECONDS PATH". No path holds "//", so names may hold newlines.
if stat -c %s / >/dev/null 2>&1; then
  jd_format=(-c '//%f %s %Y %n')
else
  jd_format=(-f '//%Xp %z %m %N')
fi

# Prints the folder and its size, its first $2 entries, and then what the links among them point to.
jd_list() {
  local most=$2 entry
  if [ -e "$1" ] && [ ! -d "$1" ]; then set -- "${1%/*}/"; fi
  [ -e "$1" ] || return 2
  cd "$1" && [ -r . ] || return 3
  shopt -u failglob
  shopt -s dotglob nullglob
  set -- ./*
  printf '%s\0%s\0' "$PWD" "$#"
  [ $# -gt 0 ] || return 0
  set -- "${@:1:$most}"
  printf '%s\0' "$@" | xargs -0 stat "${jd_format[@]}"
  printf '\0'
  for entry in "$@"; do [ ! -L "$entry" ] || printf '%s\0' "$entry"; done | xargs -0 stat -L "${jd_format[@]}"
  return 0
}
