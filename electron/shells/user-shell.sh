# shellcheck shell=bash

# Runs a command, and ends with its status. For a death by signal that is 128 and more, without bash's remark on it.
jd_command() {
  type -t -- "$1" >/dev/null || [ -e "$1" ] || { echo "$1: command not found" >&2 && exit 127; }
  { "$@" 2>&3 3>&-; } 3>&2 2>/dev/null
  exit
}

# tcsh takes -l only as its sole option, and every shell knows the dash before its name.
jd_login_shell() {
  exec -l "${SHELL:-bash}"
}

# A profile may switch to conda's base environment, so bash runs the lines $1 after it.
jd_job_shell() {
  [ "${SHELL##*/}" = bash ] && [ -n "$1" ] || exec "${SHELL:-bash}"
  exec "$SHELL" --rcfile <(printf '%s\n' '[ ! -r ~/.bashrc ] || . ~/.bashrc' "$1")
}
