# shellcheck shell=bash
# With a profile's `set -e`, a failing setup line would end the shell without a word.
set +eu
# Functions made for a terminal, such as a cd that also lists, would garble replies.
unset -f awk cat cd chmod cp date df du echo find grep head kill ln ls mkdir mv ps pwd rm sed sort tail wc
# Users of another shell set PATH and load modules in that shell's files, so its login environment is taken over.
case ${SHELL##*/} in
  zsh | tcsh | csh | fish | ksh)
    jd_path=$PATH
    eval "$(echo 'exec bash -c "echo; echo jobdeck-environment; export -p"' | "$SHELL" -l 2>/dev/null |
      sed '1,/^jobdeck-environment$/d')" 2>/dev/null
    PATH=$PATH:$jd_path
    ;;
esac
