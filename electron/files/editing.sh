# shellcheck shell=bash
# Saves a text by way of a partial file beside it. Needs jd_digest and jd_commit. Statuses from 90 are named in disk.ts.

# Prints the file that $1 leads to, and makes the empty partial file $2 beside it, with its mode and group.
jd_begin_save() {
  local path=$1 target hops=0
  while [ -L "$path" ] && [ $((hops += 1)) -le 40 ]; do
    # The dot keeps a newline at the end of the name.
    target=$(readlink -n "$path" && echo .) || return
    case $target in /*) path=${target%.} ;; *) path=${path%/*}/${target%.} ;; esac
  done
  [ -d "${path%/*}/" ] || return 90
  printf %s "$path"
  if [ -e "$path" ] || [ -L "$path" ]; then
    # Renaming over a read-only file would succeed.
    [ -f "$path" ] && [ -w "$path" ] || return 92
    cp -p "$path" "${path%/*}/$2" || return
  fi
  : >"${path%/*}/$2"
}

jd_version() {
  local digest
  if [ ! -e "$1" ]; then echo nothing && return; fi
  digest=$(jd_digest "$1" $(($(wc -c <"$1")))) && echo "${digest%% *}"
}

# usage: jd_end_save PARTIAL FILE NEW_VERSION REPLACED_VERSION
jd_end_save() {
  local found
  [ "$(jd_version "$1")" = "$3" ] || return 95
  found=$(jd_version "$2") || return
  # As when a save is sent again because its answer was lost.
  if [ "$found" = "$3" ]; then rm -f "$1"; return; fi
  [ "$4" = anything ] || [ "$4" = "$found" ] || return 93
  if [ "$found" = nothing ]; then found=$(jd_commit "$1" "$2" new); else found=$(jd_commit "$1" "$2" replace); fi || return
  [ "$found" = named ] || return 93
}
