# shellcheck shell=bash
# Jobdeck's own work in a cluster's folder for alerts. A trace would show the address.
set +x

# Renamed into place, as a job may be reading it. usage: jd_put FILE CONTENT
jd_put() {
  printf %s "$2" >"$1.new" && mv -f "$1.new" "$1"
}

# usage: jd_install FOLDER PROGRAM ADDRESS_FILE DAYS_TO_KEEP_CLAIMS
jd_install() {
  umask 077
  mkdir -p "$1" && chmod 700 "$1" && jd_put "$1/address" "$3" && jd_put "$1/call.sh" "$2" || return
  find "$1/." -type f ! -name through-login -mtime "+$4" -exec rm -f {} +
  return 0
}

# Takes an event that no job has claimed, or that its job could not send. Prints the key and what the claim then says.
# A job that cannot write its claim sends nothing, so one that cannot be made is ours too.
# usage: jd_claim KEY FILE FILE_OF_THE_END
jd_claim() {
  local said="jobdeck $1"
  umask 077
  if [ "$2" != "$3" ] && grep -qE '^(sent|unanswered) ' "$3"; then
    # Nobody wants to hear of a start after the end.
    said=sent
  elif ! (set -C && echo "$said" >"$2") && [ -e "$2" ]; then
    read -r said <"$2"
    case $said in failed*) said="jobdeck $1" && echo "$said" >"$2" ;; esac
  fi
  echo "$1 $said"
} 2>/dev/null

# Finds the folders that hold our address: ours, and those of Jobdeck on other computers. usage: jd_find_peers FOLDER
jd_find_peers() {
  local folder
  jd_ours=$1 jd_peers=()
  for folder in "${1%/*/*}"/*/"${1##*/}"; do
    ! cmp -s "$folder/address" "$1/address" || jd_peers+=("$folder")
  done
}

# A job that a peer submitted is for that one to tell of. For the rest, all claim in the first peer's folder.
# usage: jd_claim_outside KEY NAME FOREIGN_KEY
jd_claim_outside() {
  local folder file=${jd_peers[0]:-$jd_ours}/$2
  [ -z "$3" ] || for folder in "${jd_peers[@]}"; do
    [ "$folder" = "$jd_ours" ] || [ ! -d "${folder%/*}/jobs/$3" ] || { echo "$1 sent"; return; }
  done
  jd_claim "$1" "$file" "$file"
}
