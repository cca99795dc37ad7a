# shellcheck shell=bash
bash @program@ test >"$JOBDECK_RESULTS"
exit 0
