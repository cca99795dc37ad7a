# shellcheck shell=bash
@environment@
@qhost@ || exit
# qhost tells only how many GPUs are left, so where there are any the running jobs are listed too.
printf '\n== running ==\n'; @listRunning@ || exit
printf '\n== quotas ==\n'; qquota -u @user@
true
