# shellcheck shell=bash disable=SC2034,SC2154
# Takes over the environment that the user has in a terminal, as sbatch would pass it to a job. conda and modules are
# often set up in files that only an interactive shell reads, or in those of another shell. Needs jd_profile_seconds.

# With a profile's `set -e`, a failing setup line would end the shell without a word.
set +eu

# Every shell can read this line. The blank keeps it out of most histories.
jd_print=' exec bash -c "unset PWD OLDPWD SHLVL; echo; echo jobdeck-environment; export -p; declare -fx; echo jobdeck-end; exit 42"'

# The input is empty at first, so that no question of a profile gets an answer. If a profile starts another shell
# instead of running the command, that shell gets it as input. tcsh reads its login file only in that way.
jd_interactive_shell() {
  case $SHELL in
    *csh) ;;
    *) "$SHELL" -l -i -c "$1"; [ $? != 42 ] || return ;;
  esac
  echo "$1" | (exec -l "$SHELL" -i)
}

jd_login_shell() {
  echo "$1" | "$SHELL" -l
}

# Runs the shell as a process group that is ended whole, as a profile may hang or leave programs that hold the pipe open.
# usage: jd_supervise FUNCTION COMMAND SECONDS
jd_supervise() {
  set -m
  {
    set +m
    "$1" "$2" | { sed -n -e '/^jobdeck-environment$/,/^jobdeck-end$/p' -e '/^jobdeck-end$/q'; kill -KILL 0; } &
    sleep "$3"
    kill -KILL 0
  } &
  wait
}

# Sets jd_exports, and fails unless they are whole. A new bash is sure to have job control. usage: jd_ask FUNCTION
jd_ask() {
  jd_exports=$(SHELL=$SHELL "$BASH" -c "$(declare -f jd_supervise "$1"); jd_supervise \"\$@\"" bash \
    "$1" "$jd_print" "$jd_profile_seconds" </dev/null 2>/dev/null)
  case $jd_exports in
    *jobdeck-environment*jobdeck-end) jd_exports=${jd_exports#*jobdeck-environment} ;;
    *) jd_exports='' && return 1 ;;
  esac
}

# Functions made for a terminal, such as a cd that also lists, would garble replies, and so would forced colours.
jd_drop_comforts() {
  unset -f awk base64 cat cd chmod cp date df du echo find fold grep head kill ln ls mkdir mv ps pwd rm sed sort tail wc
  unset GREP_OPTIONS CLICOLOR_FORCE
}

jd_drop_comforts
if jd_ask jd_interactive_shell; then
  jd_environment=terminal
else
  jd_environment=login
  [ "${SHELL##*/}" = bash ] || jd_ask jd_login_shell
fi
if [ -n "$jd_exports" ]; then
  jd_path=$PATH:
  # What the terminal has dropped, as with `module purge`, is dropped here too.
  for jd_name in $(compgen -e); do
    case $jd_name in PWD | SHLVL) ;; *) export -n "${jd_name?}" ;; esac
  done
  eval "${jd_exports%jobdeck-end}" 2>/dev/null
  # The scheduler may be on the PATH of bash's files alone.
  while [ -n "$jd_path" ]; do
    case :$PATH: in *":${jd_path%%:*}:"*) ;; *) PATH=$PATH:${jd_path%%:*} ;; esac
    jd_path=${jd_path#*:}
  done
  jd_drop_comforts
fi
unset jd_exports jd_print
unset -f jd_interactive_shell jd_login_shell jd_supervise jd_ask jd_drop_comforts
