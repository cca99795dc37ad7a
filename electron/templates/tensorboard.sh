#!/bin/bash
# TensorBoard has no sign-in, so it answers only below a secret path. Arguments show in ps, and a flag file does not.
# Its fast loader would listen on a second port, with no secret.
exec tensorboard --logdir="$LOGDIR" --host="$JOBDECK_SESSION_HOST" --port="$JOBDECK_SESSION_PORT" --load_fast=false \
  --flagfile=<(echo "--path_prefix=/$JOBDECK_SESSION_SECRET")
