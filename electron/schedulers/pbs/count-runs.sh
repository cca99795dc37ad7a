# shellcheck shell=bash disable=SC2154
# PBS does not tell a job how often it has run, so the wrapper goes by its own record.
cat "$jd_directory/record.$jd_task" 2>/dev/null | awk '/^report / { runs = $5 + 1 } END { print runs + 0 }'
