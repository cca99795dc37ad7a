# shellcheck shell=bash
@environment@
chosen=$(@bjobs@ | awk -F '[<>]' '/^Job (Id )?<[0-9]/ && />, Status <(@states@)>, Queue </ { print $2 }')
[ -n "$chosen" ] || { echo 'No such job is @inWords@.' >&2; exit 1; }
echo "$chosen" | xargs @program@
