# shellcheck shell=bash
@environment@
# bkill fails if any of the jobs has ended, though it kills the rest.
said=$(@bkill@ 2>&1) && exit
! echo "$said" | grep -Ev '^Job <[^>]*>(: (Job has already finished|No matching job found|Operation is in progress)| is being)' >&2
