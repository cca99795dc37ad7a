# shellcheck shell=bash
# FOLDER/NAME says whose the project folder NAME is, so that other computers keep out of it.

# Prints the position of the first name that is free or the owner's. usage: jd_choose_name look|claim FOLDER OWNER NAME...
jd_choose_name() {
  local action=$1 folder=$2 owner=$3 name at=0
  shift 3
  for name in "$@"; do
    [ "$action" = look ] || { mkdir -p "$folder" && (set -C && printf '%s\n' "$owner" >"$folder/$name"); } 2>/dev/null
    if [ ! -e "$folder/$name" ] || [ "$(cat "$folder/$name")" = "$owner" ]; then
      echo "$at"
      return
    fi
    at=$((at + 1))
  done
}
