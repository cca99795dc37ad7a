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

# Prints each path that exists, and then what each leads to.
jd_inspect() {
  stat "${jd_format[@]}" "$@" 2>/dev/null
  printf '\0'
  stat -L "${jd_format[@]}" "$@" 2>/dev/null
  return 0
}

jd_may_read() {
  local path
  for path in "$@"; do
    if [ -r "$path" ] && { [ ! -d "$path" ] || [ -x "$path" ]; }; then echo yes; else echo no; fi
  done
}

# Lists a shut folder without entering it. Only those that are not open to all cost processes to find that out.
jd_walk() {
  set -o pipefail
  cd "$1" && find . ! -name . -exec stat "${jd_format[@]}" {} + \
    -type d ! -perm -555 ! \( -exec test -r {} \; -exec test -x {} \; \) -prune | head -n "$2"
}

# The SHA-256 of the first $2 bytes.
jd_digest() {
  set -o pipefail
  if [ "$2" = 0 ]; then : <"$1"; else head -c "$2" <"$1"; fi |
    if type sha256sum >/dev/null 2>&1; then sha256sum; else shasum -a 256; fi
}

# Makes a partial file unless an earlier try has left one, and prints its size. $2 is "private", $3 "program".
jd_begin() {
  [ ! -L "$1" ] || rm -f "$1" || return
  if [ "$2" = private ]; then (umask 077 && : >>"$1"); else : >>"$1"; fi || return
  [ "$3" != program ] || chmod +x "$1" || return
  wc -c <"$1"
}

# Gives a partial file its name. Unlike mv, ln never replaces what has appeared meanwhile; not every disk has it.
jd_commit() {
  if [ -d "$2" ]; then
    echo taken
  elif [ "$3" != replace ] && ln "$1" "$2" 2>/dev/null; then
    rm -f "$1" && echo named
  elif [ "$3" != replace ] && { [ -e "$2" ] || [ -L "$2" ]; }; then
    echo taken
  else
    mv -f "$1" "$2" && echo named
  fi
}
