# shellcheck shell=bash disable=SC2154
# The supervisor stops a job for these two reasons alone.
read -r _ _ _ _ _ began walltime <"$jd_directory/process" || return
if [ -e "$jd_directory/cancel" ]; then
  echo cancelled
elif [ "$walltime" -gt 0 ] && [ $(($(date +%s) - began)) -ge "$walltime" ]; then
  echo timed_out
fi
