# shellcheck shell=bash
@environment@
@withTimeout@
@sinfo@ || exit
@showShares@
@showAssociations@
@showReservations@
id -Gn | sed 's/^/groups|/'
