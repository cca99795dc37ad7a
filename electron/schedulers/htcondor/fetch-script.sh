# shellcheck shell=bash
file=$(condor_q @options@) || exit
[ -n "$file" ] || file=$(condor_history @options@)
# The executable may be a binary, which is no script to show.
[ ! -f "$file" ] || [ "$(head -c 2 "$file" | tr -d '\0')" != '#!' ] || head -c @bytes@ "$file"
