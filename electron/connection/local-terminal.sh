# shellcheck shell=bash
# Runs the command $1 on a terminal, which Node cannot make without a compiled addon.
if ! command -v script >/dev/null; then
  echo 'A terminal on this computer needs the program `script`, which Git Bash lacks.' >&2
  exit 127
fi
script --version >/dev/null 2>&1 && exec script -qefc "$1" /dev/null
# The BSD one refuses a socket for its input, which is what Node hands out.
exec script -q /dev/null sh -c "$1" < <(cat)
