# shellcheck shell=bash disable=SC2034,SC2209
# The script of one job, below its directives. Each of its steps is a filled batch-step.sh.
jd_steps() {
@steps@
}
@functions@
export -f outputs_of results_of scratch_of jd_rows_of jd_paths_of
export JOBDECK_STATE=@state@ JOBDECK_TASK JOBDECK_ROW
jd_mark=@mark@ jd_batch=@batch@ jd_lag_seconds=@lagSeconds@ jd_status='' jd_line_may_be_open=''
jd_job_results=$JOBDECK_RESULTS
read -r JOBDECK_TASK JOBDECK_ROW jd_signatures jd_unsure <<<"$JD_TASK"
IFS=, read -r -a jd_signatures <<<"$jd_signatures"
cd @folder@ || exit
# A scheduler may warn the whole job with these, and it is for the command to act on that.
trap : USR1 USR2
jd_steps
exit "${jd_status:-0}"
