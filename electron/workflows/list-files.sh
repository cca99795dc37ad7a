# shellcheck shell=bash disable=SC2043
# Prints the paths that match a pattern, each ended by a NUL.
cd @folder@ || exit 0
shopt -u failglob
for path in @pattern@; do
  [ ! -e "$path" ] || printf '%s\0' "${path#./}"
done
