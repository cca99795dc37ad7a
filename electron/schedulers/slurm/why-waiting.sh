# shellcheck shell=bash
@environment@
@withTimeout@
job=$(@showJob@) || exit
job=$(echo "$job" | grep '|') || exit 0
# The command for @showAccount@ reads $account.
# shellcheck disable=SC2034
IFS='|' read -r account partition _ <<<"$job"
echo "$job" | sed 's/^/job|/'
date +%s | sed 's/^/now|/'
@showPartitions@ | sed 's/^/partition|/'
@showReservations@
# The rest is asked only where the reason calls for it.
case $job in
  *'|Resources|'* | *'|Priority|'*)
    @showSize@ | sed 's/^/size|/'
    @showNodes@ --partition="$partition" | sed 's/^/node|/'
    ;;
esac
case $job in
  *'|Priority|'*) @showPending@ --partition="$partition" | sed 's/^/rival|/' ;;
  *'|Assoc'*) @showAssociations@; @showAccount@ ;;
  *'|QOS'* | *PerAccount*) @showQos@ ;;
esac
