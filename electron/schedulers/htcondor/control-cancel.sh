# shellcheck shell=bash
# condor_rm also fails where every job had ended already.
jd_remove() {
  said=$(condor_rm -constraint "$1" 2>&1) || ! echo "$said" | grep -v -e "^Couldn't find/remove all jobs" -e '^$' >&2
}
@dropTasks@
jd_remove @constraint@
