# shellcheck shell=bash
@preamble@
jobs=$(@listMine@ | jd_trim) || exit
printf '%s\n\n' "$jobs"
# Picks the arrays that have begun, and the jobs that we expected in vain.
# By id, qstat also finds a job that was routed on to another server.
ids=$(echo "$jobs" | awk -v expected=@expected@ -v at=@atServer@ '
    /^Job Id: / { id = $3; sub(/\[[0-9]+\]/, "[]", id); listed[id] = 1 }
    $1 == "stime" && id ~ /\[/ { print id at }
    END { for (n = split(expected, ids, " "); n > 0; n--) if (!(ids[n] in listed) && asked++ < @maxSought@) print ids[n] at }')
[ -n "$ids" ] || exit 0
@askByIds@ || echo @unanswered@ $ids
