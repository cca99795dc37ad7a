#!/bin/bash
export JUPYTER_TOKEN=$JOBDECK_SESSION_SECRET
exec jupyter-lab --no-browser --ip="$JOBDECK_SESSION_HOST" --port="$JOBDECK_SESSION_PORT" \
  --ServerApp.port_retries=0 --ServerApp.base_url=/
