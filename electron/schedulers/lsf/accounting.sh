# shellcheck shell=bash
# bhist reads every user's events, which takes minutes at a large site. The daemon has recent endings in memory.
# shellcheck disable=SC2170
if [ "$(date +%s)" -lt @forgetsAt@ ]; then @fromDaemon@; else @fromLogs@; fi
