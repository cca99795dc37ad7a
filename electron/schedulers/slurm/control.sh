# shellcheck shell=bash
# scontrol fails for an array of which some tasks have ended, though it has done the rest.
said=$(@scontrol@ @words@ 2>&1) && exit
! echo "$said" | grep -vE '^[0-9]+_[^ ]+: (No error|Job has already finished)$' >&2
