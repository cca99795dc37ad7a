# shellcheck shell=bash
# qhold says nothing of a running job, which then goes on running. So only jobs that have not started are given to it.
listed=$(@qstat@) || exit
ids=$(echo "$listed" | awk -v at=@atServer@ '/^Job Id: / { id = $3; sub(/\[[0-9]+\]/, "[]", id) } /^    job_state = [QWH]$/ && !seen[id]++ { print id at }')
[ -n "$ids" ] || { echo 'Only a job that has not started can be held.' >&2; exit 1; }
set -f; qhold $ids
