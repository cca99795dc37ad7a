# shellcheck shell=bash
# Each function moves one piece of a transfer. A piece that was sent before a link was cut may still arrive much later,
# so those that write first make sure that they are still wanted.

# Makes the files of the archive on stdin, and replaces none. usage: jd_create FOLDER FOLDER_THAT_MUST_EXIST
jd_create() {
  [ -d "$2" ] || { echo "$2 has been removed." >&2 && return 1; }
  cd "$1" && TAR_OPTIONS='' tar -x -k -m -o --no-same-permissions -f -
}

# usage: jd_append FILE ITS_SIZE
jd_append() {
  [ -n "$(find "$1" -prune -type f -size "$2"c)" ] || { echo "$1 has been changed or removed." >&2 && return 1; }
  cat >>"$1"
}

# Prints the files one after the other, up to a length. usage: jd_read_whole FOLDER LENGTH FILE...
jd_read_whole() {
  set -o pipefail
  cd "$1" && cat "${@:3}" | head -c "$2"
}

# Not every tail can skip without reading. usage: jd_read_blocks FILE BLOCK_SIZE SKIPPED COUNT
jd_read_blocks() {
  : <"$1" && dd if="$1" bs="$2" skip="$3" count="$4" 2>/dev/null
}
