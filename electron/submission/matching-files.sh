# shellcheck shell=bash
shopt -u failglob

# Prints PATH if it exists or nothing matches, and else the matches. Each ends with a NUL. usage: jd_matching PATH MATCH...
jd_matching() {
  if [ -e "$1" ] || [ ! -e "$2" ]; then printf '%s\0' "$1"; else printf '%s\0' "${@:2}"; fi
}
