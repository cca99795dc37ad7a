# shellcheck shell=bash
# Sets $ids to the jobs that ended in a span of time.
ids=$(@qselect@) || exit
[ -n "$ids" ] || exit 0
