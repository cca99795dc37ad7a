#!/usr/bin/env bash
# OpenSSH runs this to ask a question, which it passes on to Jobdeck.
# If no answer comes it ends ssh, which would otherwise send an empty one and use up a try.
if exec 3<>"/dev/tcp/127.0.0.1/$JOBDECK_ASKPASS_PORT" &&
  printf '%s\n%s\n%s\0' "$JOBDECK_ASKPASS_TOKEN" "$SSH_ASKPASS_PROMPT" "$1" >&3 &&
  IFS= read -r answer <&3; then
  printf '%s\n' "$answer"
else
  [ "$SSH_ASKPASS_PROMPT" = none ] || kill "$PPID"
  exit 1
fi
