#!/bin/bash
# A hashed password in your own configuration would win over this one, so that file is left out.
unset HASHED_PASSWORD
export PASSWORD=$JOBDECK_SESSION_SECRET
exec code-server --config=/dev/null --auth=password --bind-addr="$JOBDECK_SESSION_HOST:$JOBDECK_SESSION_PORT" \
  --cookie-suffix="$JOBDECK_SESSION_PORT" --disable-telemetry --disable-update-check .
