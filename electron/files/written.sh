# shellcheck shell=bash
# Prints the files that were changed between two times, given in UTC as touch takes them. Needs jd_format.
# usage: jd_written FOLDER AFTER UNTIL TOO_DEEP_PATTERN MOST DECLARED_PATH...
jd_written() {
  local too_deep=$4 most=$5 changed
  cd "$1" 2>/dev/null || return 90
  marks=$(mktemp -d) && trap 'rm -rf "$marks"' EXIT || return
  TZ=UTC0 touch -t "$2" "$marks/after" && TZ=UTC0 touch -t "$3" "$marks/until" || return
  # shellcheck disable=SC2154 # remote-files.sh sets jd_format
  changed=(-type f -newer "$marks/after" ! -newer "$marks/until" -exec stat -L "${jd_format[@]}" {} +)
  shift 5
  {
    [ $# = 0 ] || find -H "$@" "${changed[@]}"
    find . ! -name . \( -name '.*' -o -name __pycache__ -o -name node_modules -o -type d -path "$too_deep" \) -prune \
      -o "${changed[@]}"
  } 2>/dev/null | head -n "$most"
}
