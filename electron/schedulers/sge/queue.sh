# shellcheck shell=bash
@environment@
jobs=$(@list@) || exit
echo "$jobs"
printf '\n== now ==\n'; date +%s
printf '\n== details ==\n'
# Details are costly, so they are asked only of jobs that are new to us, arrays or in error.
printf '%s\n' @knownIds@ "$jobs" | awk -F '[<>]' '
  NR == 1 { count = split($0, ids, " "); while (count) known[ids[count--]] = 1 }
  $2 == "JB_job_number" { id = $3 }
  ($2 == "tasks" || $2 == "state" && ($3 ~ /E/ || !(id in known))) && !picked[id]++ { print id }' | xargs -n @idsPerCall@ | tr ' ' , |
  while read -r ids; do [ -z "$ids" ] || qstat -j "$ids"; done | @keepDetails@
# A dependency shows the same letter as a user's hold.
printf '\n== held ==\n'
case $jobs in *predecessor_jobs\>*) qstat -s hu -u @user@ | awk '{ print $1 }' ;; esac
