# shellcheck shell=bash
# A new channel starts in the user's own shell, which may be tcsh or fish, and without this shell's environment.
# So all that it is to do goes into a private file, which removes itself. Prints the file's path.
# usage: jd_write_launcher with|without SCRIPT
jd_write_launcher() {
  local file
  file=$(mktemp "${TMPDIR:-/tmp}/jobdeck.XXXXXX") || return
  (
    echo 'rm -f "$0"'
    if [ "$1" = with ]; then
      unset PWD OLDPWD SHLVL
      echo 'shopt -s extglob'
      echo '{'
      export -p
      declare -fx
      echo '} 2>/dev/null'
    fi
    printf '%s\n' "$2"
  ) >"$file" || { rm -f "$file"; return 1; }
  echo "$file"
}
