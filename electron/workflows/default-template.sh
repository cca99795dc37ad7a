# shellcheck shell=bash
# The lines below are part of the signature of every step without a template of its own.
# Any change to them makes those steps run again. Comments do not count.
set -eo pipefail
@command@
