# shellcheck shell=bash
# What browsing and transfers ask of a cluster. Paths start with / or ./, so none can pass for an option.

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

# Runs a command on the paths, however many they are. usage: jd_each 'COMMAND' PATH...
jd_each() {
  # shellcheck disable=SC2086
  [ $# = 1 ] || printf '%s\0' "${@:2}" | xargs -0 $1
}

# Prints each path that exists, and then what each link leads to.
jd_inspect() {
  local path there=() links=()
  for path in "$@"; do
    if [ -L "$path" ]; then links+=("$path") there+=("$path"); elif [ -e "$path" ]; then there+=("$path"); fi
  done
  [ ${#there[@]} = 0 ] || printf '%s\0' "${there[@]}" | xargs -0 stat "${jd_format[@]}" 2>/dev/null
  printf '\0'
  [ ${#links[@]} = 0 ] || printf '%s\0' "${links[@]}" | xargs -0 stat -L "${jd_format[@]}" 2>/dev/null
  return 0
}

jd_may_read() {
  local path
  for path in "$@"; do
    if [ -r "$path" ] && { [ ! -d "$path" ] || [ -x "$path" ]; }; then printf y; else printf n; fi
  done
}

# Lists a shut folder without entering it. Only those that are not open to all cost processes to find that out.
jd_walk() {
  set -o pipefail
  cd "$1" || return 2
  LC_ALL=C find . ! -name . -exec stat "${jd_format[@]}" {} + \
    -type d ! -perm -555 ! \( -exec test -r {} \; -exec test -x {} \; \) -prune | head -n "$2"
}

if type sha256sum >/dev/null 2>&1; then jd_sha256='sha256sum'; else jd_sha256='shasum -a 256'; fi

# The SHA-256 of $2 bytes, after the first $3 megabytes.
jd_digest() {
  set -o pipefail
  : <"$1" || return
  if [ "$2" = 0 ]; then :; elif [ "${3:-0}" = 0 ]; then head -c "$2" <"$1"; else
    { dd if="$1" bs=65536 skip=$(($3 * 16)) 2>/dev/null || :; } | head -c "$2"
  fi | $jd_sha256
}

# The SHA-256 of each whole file, and then the size that each has by now.
jd_digest_whole() {
  set -o pipefail
  jd_each "$jd_sha256" "$@" | cut -c 1-64 || return
  if [ "${jd_format[0]}" = -c ]; then jd_each 'stat -L -c %s' "$@"; else jd_each 'stat -L -f %z' "$@"; fi
}

# Prints the files that an earlier try has left at or in these paths. Links go, so that nothing is written through them.
jd_find_left() {
  local path
  for path in "$@"; do
    [ -e "$path" ] || [ -L "$path" ] || continue
    find "$path" -type l -exec rm -f {} + -o -type f -exec stat "${jd_format[@]}" {} + || return
  done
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

# The same for files that wait under their own names, with one program for them all. Those that it fails for get a try of their own.
# usage: jd_commit_all HIDDEN_FOLDER new|replace NAME...
jd_commit_all() {
  local hidden=$1 folder=${1%/*} how=$2 name partials=()
  shift 2
  for name in "$@"; do
    : <"$hidden/$name" || return
    [ -d "$folder/$name" ] || partials+=("$hidden/$name")
  done
  if [ ${#partials[@]} = 0 ]; then :; elif [ "$how" = new ]; then ln "${partials[@]}" "$folder/"; else
    mv -f "${partials[@]}" "$folder/"
  fi 2>/dev/null
  for name in "$@"; do
    if [ "$how" = new ]; then [ "$hidden/$name" -ef "$folder/$name" ]; else [ ! -e "$hidden/$name" ]; fi && echo named ||
      jd_commit "$hidden/$name" "$folder/$name" "$how" || return
  done
}
