#!/bin/bash
set -euo pipefail

echo "Started on $(uname -n) in $PWD"
"${PROGRAM/#\~/$HOME}" "$@"
