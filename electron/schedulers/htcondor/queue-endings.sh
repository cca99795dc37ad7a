# shellcheck shell=bash disable=SC2154
# Part of queue.sh, which sets $s to the separator of fields.
@readEvents@
jd_read() {
@reads@
}
events=$(jd_read 2>/dev/null | grep -a '^event') || exit 0
# The log has the login node's local time, which only that node can turn into instants.
times=$(echo "$events" | cut -d "$s" -f 9-11 | tr "$s" '\n' | grep '^2' | sort -u | date -f - '+%FT%T %s' 2>/dev/null)
printf '%s\n' "$times" "$events" | awk -F "$s" -v OFS="$s" '
  NF == 1 { split($0, pair, " "); epoch[pair[1]] = pair[2] }
  NF > 1 { for (field = 9; field <= 11; field++) $field = epoch[$field]; print }'
