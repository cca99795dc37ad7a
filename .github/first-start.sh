#!/usr/bin/env bash
# Runs `npm start` as a new user would. Where the system refuses Electron's sandbox, as Ubuntu does, the page must be
# served, and the remedy that Jobdeck prints must then give a window.
set -euo pipefail

scratch=$(mktemp -d)
export JOBDECK_HOME=$scratch/data
log=$scratch/start.log
trap 'cat "$log"' EXIT

: >"$log"
BROWSER=true npm start >>"$log" 2>&1 &
launcher=$!
while kill -0 "$launcher" 2>/dev/null && ! grep -q '^Jobdeck is at' "$log"; do sleep 1; done

if address=$(grep -o 'http://127\.0\.0\.1:.*' "$log"); then
  page=$(curl --fail --silent --show-error "$address")
  npm run --silent jobdeck -- quit
  wait "$launcher"
  grep -q '<title>Jobdeck</title>' <<<"$page"
  remedy=$(grep '^  sudo chown root: .*chrome-sandbox' "$log")
  bash -c "$remedy"
  timeout 300 npm start >>"$log" 2>&1
else
  wait "$launcher"
fi
grep -q '^Jobdeck is open' "$log"

# The app's engine runs in its main process.
node -e 'process.kill(require(path.resolve(process.env.JOBDECK_HOME, "engine.json")).pid, "SIGKILL")'
