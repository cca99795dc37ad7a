# shellcheck shell=bash
@environment@
set -o pipefail
@trim@
@showJob@ || exit
@showQueuesAndServer@
