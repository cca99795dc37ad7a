# shellcheck shell=bash disable=SC2154,SC2034
# For a scheduler that kills a job at its limit, and runs it again after a certain exit code.
jd_ask_scheduler() {
  jd_fate=running jd_seconds_left=$((jd_part_seconds - SECONDS))
  [ "$jd_stopped_by" != signal ] || jd_fate=ended
}
# The parts may be counted in the record, so without it they would never end.
jd_requeue() { grep -qF "$jd_start" "$jd_directory/record.$jd_task" && exit "$jd_next_part_code"; }
jd_forbid_requeue() { :; }
jd_take_warning() { false; }
jd_is_success_late() { false; }
