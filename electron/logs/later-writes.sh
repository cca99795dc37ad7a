# shellcheck shell=bash
# Whether a file was changed in or after that second. An empty SECOND means never. usage: jd_is_later FILE SECOND
jd_is_later() {
  [ -n "$2" ] && [ "$(date -r "$1" +%s)" -ge "$2" ]
} 2>/dev/null
