/**
 * Defines `jd_briefly COMMAND...`, for answers that we can do without.
 * A scheduler's clients wait for a daemon that hangs, some of them without end.
 */
export const BRIEFLY = `jd_briefly() {
  "$@" & local asker=$!
  (sleep 5 && kill -KILL $asker) >/dev/null & local timer=$!
  wait $asker; local status=$?
  kill $timer; return $status
} 2>/dev/null`;
