# shellcheck shell=bash
# Prints "missing POSITION", counting from 0, for each folder that cannot be entered. usage: jd_missing FOLDER...
jd_missing() {
  local folder position=0
  for folder in "$@"; do
    (cd "$folder") 2>/dev/null || echo "missing $position"
    position=$((position + 1))
  done
}
