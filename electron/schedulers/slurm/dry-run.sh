# shellcheck shell=bash
# The estimate comes in epoch seconds. TZ stays, as a --begin in the script is read in the user's zone.
export SLURM_TIME_FORMAT=%s
@unset@
@testOnly@
