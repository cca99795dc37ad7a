# shellcheck shell=bash
qstat --version 2>&1 | grep @versionPattern@ || exit 0
printf 'home %s\nhost %s\n' "$HOME" "$(uname -n)"
@withTimeout@
jd_briefly qstat -B -f | grep -E '^Server: |^ +(default_queue|max_(job_)?array_size) '
true
