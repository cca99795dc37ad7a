# shellcheck shell=bash disable=SC2043
# Prints the name and the one line of each file that matches a pattern.
cd @folder@ || exit 0
shopt -u failglob
for path in @pattern@; do
  [ ! -f "$path" ] || { printf '%s ' "${path##*/}" && cat "$path"; echo; }
done
