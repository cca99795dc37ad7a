# shellcheck shell=bash
# Gives a submit command the environment of the terminal that asked for it. What the setup line changed stays changed.
# jd_before_NAME is what NAME held before that line ran.

# usage: jd_adopt NAME VALUE
jd_adopt() {
  local jd_name=jd_before_$1
  local jd_before=:${!jd_name}: jd_now=:${!1}:
  [ -n "$jd_has_setup" ] || jd_before=$jd_now
  # The setup line may have added to a list such as PATH.
  case $jd_now in
    *"$jd_before"*) jd_now=${jd_now%%"$jd_before"*}:$2:${jd_now#*"$jd_before"} ;;
  esac
  export "$1=${jd_now:1:${#jd_now}-2}" 2>/dev/null
}

# usage: jd_adopt_function NAME DEFINITION
jd_adopt_function() {
  eval "$1 $2" && export -f "${1?}"
}

# usage: jd_forget NAME...
jd_forget() {
  local jd_name jd_before
  for jd_name in "$@"; do
    jd_before=jd_before_$jd_name
    [ -n "$jd_has_setup" ] && [ "${!jd_name}" != "${!jd_before}" ] || unset "$jd_name" 2>/dev/null
  done
}

# The program that the polls' scheduler came with, also where only the profile puts it on the PATH.
# usage: jd_remember_program NAME, and after the variables jd_restore_program NAME
jd_remember_program() { jd_program=$(type -P "$1"); }
jd_restore_program() { [ -z "$jd_program" ] || hash -p "$jd_program" "$1"; }
