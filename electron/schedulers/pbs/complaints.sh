# shellcheck shell=bash
# A filter that moves qstat's complaints to standard error. NCAR's caching qstat prints them among the jobs.
awk '/^qstat: / { print | "cat >&2"; next } { print }'
