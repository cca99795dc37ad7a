# shellcheck shell=bash
# Spreads the MPI ranks as the slots were given: LSB_MCPU_HOSTS is `host slots host slots ...`.
export JOBDECK_HOSTFILE=@directory@/hosts.$LSB_JOBINDEX
echo "$LSB_MCPU_HOSTS" | awk '{ for (i = 1; i < NF; i += 2) for (n = @slotsPerTask@; n <= $(i + 1); n += @slotsPerTask@) print $i }' >"$JOBDECK_HOSTFILE" || exit
export JOBDECK_TASKS=$(($(wc -l <"$JOBDECK_HOSTFILE")))
