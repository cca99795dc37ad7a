# shellcheck shell=bash
@environment@
set -o pipefail
# LSF prints neither the year nor what $HOME is.
echo "Listed at $(date +%s) for $HOME"
# The tables of load thresholds are a third of the bytes.
@command@ | sed -e '/^ load[S]/d' -e '/^  *r15s /d' -e '/^ Combined: /d' -e '/^ Effective: /d'
status=$?
echo 'End of the list'
exit $status
