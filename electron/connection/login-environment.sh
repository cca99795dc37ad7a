# shellcheck shell=bash
# Users of another shell set PATH and load modules in that shell's files, so its login environment is taken over.
case ${SHELL##*/} in
  zsh | tcsh | csh | fish | ksh)
    jd_path=$PATH
    eval "$(echo 'exec bash -c "echo; echo jobdeck-environment; export -p"' | "$SHELL" -l 2>/dev/null |
      sed '1,/^jobdeck-environment$/d')" 2>/dev/null
    PATH=$PATH:$jd_path
    ;;
esac
