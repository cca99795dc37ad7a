# shellcheck shell=bash
@environment@
@withTimeout@
nodes=$(@sinfo@) || exit
echo "$nodes" | sed 's/^/node|/'
@showShares@
@showAssociations@
@showQos@
