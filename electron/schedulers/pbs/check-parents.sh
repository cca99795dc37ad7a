# shellcheck shell=bash disable=SC2043
# Runs its arguments, a qsub command, if every parent is still waiting or running. If qsub fails, it looks again.
check() { for id in @ids@; do qstat -f -t "$id" 2>/dev/null | grep -q "job_state = [QHWRBSUT]" || { echo "Job $id @parentGone@" >&2; exit 1; }; done; }; check; "$@" || { status=$?; check; exit $status; }
