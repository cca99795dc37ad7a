# shellcheck shell=bash
@environment@
@list@ || exit
printf '\n== qdel ==\n'
said=$(@qdel@ 2>&1); status=$?
echo "$said"
[ $status = 0 ] || ! echo "$said" | grep -vE 'has deleted|has registered|already in deletion|does not exist' >&2
