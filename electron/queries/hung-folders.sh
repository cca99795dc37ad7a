# shellcheck shell=bash
# Tries all folders at once, and notes the positions of those that answer in time. usage: jd_try_folders SECONDS FOLDER...
jd_try_folders() {
  local seconds=$1 position=0
  shift
  jd_responsive=' '
  # The end of the request ends the probes that hang. They look for a new name, which no cache can answer.
  while read -r -t "$seconds" position; do jd_responsive="$jd_responsive$position "; done < <(
    exec 2>/dev/null
    for folder; do
      { [ -e "$folder/.jobdeck-$RANDOM$RANDOM" ]; echo "$position"; } &
      position=$((position + 1))
    done
  )
}

# Prints "hung LABEL", and succeeds, if one of these folders has not answered. usage: jd_is_hung LABEL POSITION...
jd_is_hung() {
  local label=$1 position
  shift
  for position; do
    case $jd_responsive in
      *" $position "*) ;;
      *) echo "hung $label"; return 0 ;;
    esac
  done
  return 1
}
