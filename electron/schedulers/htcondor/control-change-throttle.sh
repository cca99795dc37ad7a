# shellcheck shell=bash
paused=$(condor_q -factory @id@ -af JobMaterializePaused) || exit
[ -n "$paused" ] || { echo 'Only an array that was submitted with a throttle can have it changed.' >&2; exit 1; }
@edit@ || exit
# HTCondor would look at a raised throttle only when a task ends, or when the making of tasks is released.
[ "$paused" = 1 ] || { condor_hold -constraint @factory@ && condor_release -constraint @factory@; }
