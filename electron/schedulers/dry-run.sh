# shellcheck shell=bash disable=SC2164
# The working folder may not exist yet, and the job is shown to the scheduler all the same.
cd @workdir@ 2>/dev/null
printf %s @job@ | @submit@
