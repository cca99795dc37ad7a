# shellcheck shell=bash
# usage: jd_briefly COMMAND...
# Runs a command whose answer we can do without, and kills it after five seconds.
jd_briefly() {
  "$@" & local asker=$!
  (sleep 5 && kill -KILL $asker) >/dev/null & local timer=$!
  wait $asker; local status=$?
  kill $timer; return $status
} 2>/dev/null
