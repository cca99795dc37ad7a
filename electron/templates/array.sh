#!/bin/bash
# Runs once for each row of the sweep, whose columns are variables here.
set -euo pipefail

echo "Row $JOBDECK_ROW"
"${PROGRAM/#\~/$HOME}" "$@" "${item:?}"
