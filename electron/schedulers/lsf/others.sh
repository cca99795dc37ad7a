# shellcheck shell=bash
@environment@
# LSF prints no year, and OpenLava no run time.
echo "Listed at $(date +%s)"
@bjobs@
