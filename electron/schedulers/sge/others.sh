# shellcheck shell=bash
@environment@
@list@ || exit
printf '\n== now ==\n'; date +%s
