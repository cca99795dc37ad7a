# shellcheck shell=bash
# Paths are absolute, so none can pass for an option. Statuses from 90 are named in disk.ts.

jd_exists() {
  [ -e "$1" ] || [ -L "$1" ]
}

jd_make_folder() {
  ! jd_exists "$1" || return 91
  mkdir -p "$1"
}

# Prints what is missing. If the names differ only in case, $3 is the new one as a pattern for find:
# on a disk that ignores case, that name seems to be taken.
jd_rename() {
  jd_exists "$1" || { printf %s "$1"; return 90; }
  [ -d "${2%/*}/" ] || { printf 'folder %s' "${2%/*}"; return 90; }
  if [ -n "$3" ] && [ "$1" -ef "$2" ] && [ -z "$(find "${2%/*}/." ! -name . -prune -name "$3")" ]; then
    mv "$1" "$2"
    return
  fi
  ! jd_exists "$2" || return 91
  # -n spares what has appeared meanwhile, though not every mv then fails.
  mv -n "$1" "$2" || return
  ! jd_exists "$1" || return 91
}

# Deletes nothing, and prints the path to blame, if one is missing or holds the home folder $1 under any name.
jd_delete() {
  local home path above
  home=$(cd -P "$1" && pwd) || home=$1
  shift
  for path; do
    jd_exists "$path" || { printf %s "$path"; return 90; }
    above=$home/
    while [ ! -L "$path" ] && [ -n "$above" ]; do
      above=${above%/*}
      [ ! "$path" -ef "$above/" ] || { printf %s "$path"; return 94; }
    done
  done
  rm -rf "$@"
}

# Prints kilobytes. du fails if it could not read some part, but still prints the rest's.
jd_size() {
  [ -d "$1" ] || return 90
  cd "$1" && du -sk .
}
