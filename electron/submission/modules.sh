# shellcheck shell=bash disable=SC1091
# Not a function of its own, which would end the life of whatever the profile declares.
type module >/dev/null 2>&1 || . /etc/profile
@load@ || exit
