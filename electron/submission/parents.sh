# shellcheck shell=bash disable=SC2154

# This scheduler may start a job after a parent that failed, so the parents' own records decide.
# usage: jd_succeeded DIRECTORY TASKS
jd_succeeded() {
  while :; do
    jd_counts=$(find "$1" -name 'record.*' -exec awk '/^report / { last[$4] = $0 } END { for (task in last) print last[task] }' {} + |
      awk 'NF == 12 { ended++ } / exit 0 - \.$/ { good++ } END { print good + 0, ended + 0 }')
    [ "${jd_counts% *}" != "$2" ] || return 0
    # A shared file system may show the end events late.
    [ "${jd_counts% *}" = "${jd_counts#* }" ] && [ "$SECONDS" -lt "$jd_lag_seconds" ] || return 1
    sleep 2
  done
}
