# shellcheck shell=bash
# Makes a working folder, and runs commands in it. Stored plans call these functions, so their names and arguments stay.

# usage: jd_write PATH TEXT
jd_write() { printf %s "$2" >"$1"; }

# Renamed into place, as a running job may be reading it. usage: jd_replace PATH PARTIAL_PATH LINES
jd_replace() { printf '%s\n' "$3" >"$2" && mv "$2" "$1"; }

jd_make_executable() { [ -x "$1" ] || chmod u+x "$1"; }

mkdir -p @folder@ && cd @folder@ || exit
@commands@
