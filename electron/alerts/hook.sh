# shellcheck shell=bash disable=SC2034,SC1091
# The address and the code that calls it lie in Jobdeck's private folder. So the scheduler never sees them,
# and a change reaches the jobs that are queued or running. usage: jd_webhook start|end
jd_webhook() {
  [ -f @program@ ] || return 0
  (
    subject=@subject@ round=@round@ name=@name@ step=@step@ tasks=@tasks@
    is_last_step=@isLastStep@ may_retry=@mayRetry@ limit=@limit@ log=@log@
    . @program@ "$1"
  ) </dev/null >/dev/null 2>&1
}
