# shellcheck shell=bash
# Succeeds if the command does, or if all of its complaints are harmless. Its standard output passes through.
{ said=$({ @command@; } 2>&1 >&3); status=$?; } 3>&1
[ -z "$said" ] || echo "$said" >&2
[ $status = 0 ] || { [ -n "$said" ] && [ -z "$(echo "$said" | grep -vE @harmless@)" ]; }
