# shellcheck shell=bash disable=SC2154
# Part of queue.sh. Without a history, an array's event log is read while it runs.
# That of a plain job has nothing to tell until the job has left the queue.
arrays=" $(echo "$listing" | awk -F "$s" '$@isArrayField@ == "true" { print $2 }' | uniq | tr '\n' ' ')"
jd_may_have_endings() { jd_gone "$1" || [[ $arrays == *" $1 "* ]]; }
