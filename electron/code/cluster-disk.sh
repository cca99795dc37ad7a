# shellcheck shell=bash disable=SC2154
# Reads a project that lives on the cluster, from inside its folder. Needs jd_format and jd_sums.

# usage: jd_entries MOST FOLDER...
jd_entries() {
  local most=$1
  shift
  # Past the most that is wanted, awk ends the listing, which is no fault.
  find "$@" ! -name . -prune -exec stat "${jd_format[@]}" {} + | awk -v most="$most" '
    { print } NR == most { exit 1 }'
  [ "${PIPESTATUS[*]}" != '1 0' ]
}

jd_texts() {
  local path
  for path in "$@"; do tr '\0' '\1' <"$path" && printf '\0' || return; done
}

jd_targets() {
  local path
  for path in "$@"; do printf '%s\0' "$(readlink "$path")"; done
}

jd_checksums() {
  printf '%s\0' "$@" | jd_sums
}
