# shellcheck shell=bash
# Checks and cleans the folders of ended jobs.

shopt -u failglob

# usage: jd_expect JOB POSITION PATH [MATCH...]
jd_expect() {
  [ ! -e "$3" ] && [ ! -e "${4-}" ] || return 0
  # Listing a folder refreshes what NFS remembers of it.
  [ "${3%/*}" = "${jd_listed-}" ] || ls "${3%/*}/" >/dev/null 2>&1
  jd_listed=${3%/*}
  [ -e "$3" ] || echo "missing $1 $2"
}

# Copies the end of a log, whole or not at all, unless another job has written it since. Needs jd_is_later.
# usage: jd_keep JOB LOG COPY BYTES SECOND
jd_keep() {
  [ "$2" != "$3" ] && [ -f "$2" ] || return 0
  ! jd_is_later "$2" "$5" || { rm -f "$3"; return 0; }
  tail -c "$4" "$2" >"$3" || { rm -f "$3"; echo "unkept $1"; }
}

# usage: jd_remove_events INBOX JOB_KEY
jd_remove_events() {
  rm -f "$1/$2-"*
}

# Removes a job's folder, or with NAMEs all else in it. A symbolic link is removed, never what it points to.
# usage: jd_remove_folder FOLDER [NAME...]
jd_remove_folder() {
  local folder=$1 name kept=()
  shift
  for name in "$@"; do kept+=(! -name "$name"); done
  if [ $# = 0 ]; then
    rm -rf "$folder"
  elif [ -d "$folder" ]; then
    find "$folder/." ! -name . -prune "${kept[@]}" -exec rm -rf {} +
  fi
}
