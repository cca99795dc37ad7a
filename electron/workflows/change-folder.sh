# shellcheck shell=bash
# Makes a working folder, and runs commands in it. Stored plans call these functions, so their names and arguments stay.

# usage: jd_write PATH TEXT
jd_write() { printf %s "$2" >"$1"; }

# Renamed into place, as a running job may be reading it. usage: jd_replace PATH PARTIAL_PATH LINES
jd_replace() { printf '%s\n' "$3" >"$2" && mv "$2" "$1"; }

jd_make_executable() { [ -x "$1" ] || chmod u+x "$1"; }

# An earlier try may have put a folder in its place.
jd_remove_file() { [ -d "$1" ] || rm -f "$1"; }

# usage: jd_set_aside PATH NEW_PATH
jd_set_aside() { [ ! -e "$1" ] || [ -e "$2" ] || { mkdir -p "${2%/*}" && mv "$1" "$2"; }; }

# Gives the folder an ordinary copy of a read-only object, by renaming as well. usage: jd_put OBJECT PATH PARTIAL_NAME
jd_put() {
  local partial=${2%/*}/$3
  [ -d "${2%/*}" ] || mkdir -p "${2%/*}" || return
  [ ! -d "$2" ] || rmdir "$2" || return
  cp -f "$1" "$partial" && chmod u+w "$partial" && mv -f "$partial" "$2"
}

# What the folder has under that name stays. usage: jd_offer_link PATH TARGET
jd_offer_link() { [ -e "$1" ] || [ -L "$1" ] || { mkdir -p "${1%/*}" && ln -s -- "$2" "$1"; }; }

# One that was pointed elsewhere in the folder stays. usage: jd_drop_link PATH TARGET
jd_drop_link() { [ ! -L "$1" ] || [ "$(readlink "$1")" != "$2" ] || rm -f "$1"; }

jd_drop_empty_folder() { rmdir "$1" 2>/dev/null || :; }

mkdir -p @folder@ && cd @folder@ || exit
@commands@
