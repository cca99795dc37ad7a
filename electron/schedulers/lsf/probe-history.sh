# shellcheck shell=bash disable=SC2154
# Part of probe.sh, which sets $settings. OpenLava's bhist reads the event log itself, so users must be able to.
shared=$(sed -n 's/^ *LSB_SHAREDIR *= *//p' "$settings" | tr -d '"')
command -v bhist >/dev/null && [ -r "$shared/logdir/lsb.events" ] && echo HISTORY=y
