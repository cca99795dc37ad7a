# shellcheck shell=bash
# usage: jd_set_up_terminal ROWS COLUMNS
jd_set_up_terminal() {
  # OpenSSH without a terminal of its own asks for one with every mode switched off.
  stty sane rows "$1" cols "$2" || return
  stty iutf8 2>/dev/null
  export TERM=xterm-256color
  # ssh would have brought a locale along. Without one, accents cannot be typed.
  [ -n "$LANG" ] || ! locale -a 2>/dev/null | grep -qixE 'c\.utf-?8' || export LANG=C.UTF-8
}
