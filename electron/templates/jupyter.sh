#!/bin/bash
set -euo pipefail

if ! command -v jupyter >/dev/null; then
  echo "Jupyter was not found. Add its module, or its folder to PATH, under Environment." >&2
  exit 127
fi

# The token is all that keeps the cluster's other users out, so the log that shows it is made private.
chmod go-rwx /dev/fd/1 2>/dev/null || true
JUPYTER_TOKEN=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export JUPYTER_TOKEN

echo "Open port $PORT in this job's Ports tab, and sign in with the token $JUPYTER_TOKEN"
exec jupyter "$INTERFACE" --no-browser --ip="$ADDRESS" --port="$PORT" --ServerApp.port_retries=0
