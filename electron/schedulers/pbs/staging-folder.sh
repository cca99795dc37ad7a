# shellcheck shell=bash disable=SC2154
# For a job that runs under its files' original paths. The node may have its own disk there, with what earlier jobs
# left, or share the user's. So files are moved only in a working folder that Jobdeck had to make on the node.
jd_own=@workdir@
[ -d "$jd_own" ] || { mkdir -p "$jd_own" && echo "$jd_own" >"$jd_own/.jobdeck-node-folder"; } || exit
[ "$(cat "$jd_own/.jobdeck-node-folder" 2>/dev/null)" = "$jd_own" ] || jd_own=
jd_set_aside() {
  [ -n "$jd_own" ] && [[ $1/ == "$jd_own"/* ]] && mv "$1" "$(mktemp -d "$jd_stage.older.XXXXXX")"
}
# usage: jd_link_input ORIGINAL STAGED
jd_link_input() {
  if [ -e "$1" ] && [[ $(readlink "$1") != @stagingFolder@/jobdeck-* ]]; then
    ! diff -rq "$1" "$2" >/dev/null 2>&1 || return 0
    jd_set_aside "$1" || {
      echo "This node's $1 differs from the staged one, so the script was not run. Remove it from the node, or leave the staging folder out." >&2
      return 1
    }
  fi
  mkdir -p "${1%/*}/" && ln -sfn "$2" "$1"
}
# Some file systems keep times in whole seconds.
jd_mark_start() { : >"$jd_stage.start" && sleep 1; }
# These two run at the exit. For the backticks, see jd_catch.
jd_unlink_input() { [ "`readlink "$1"`" != "$2" ] || rm "$1"; }
# Copies only what has changed since the job started. usage: jd_collect ORIGINAL FOLDER
jd_collect() {
  mkdir -p "$2"
  [ -n "`find -H "$1" -cnewer "$jd_stage.start" 2>/dev/null | head -n 1`" ] ||
    { echo "This job did not write $1, so it is not staged out." >&2; return; }
  cp -pRH "$1" "$2/${1##*/}" && [ -d "$1" ] &&
    (cd "$1" && find . ! -type d ! -cnewer "$jd_stage.start" -exec sh -c 'cd "$0" && rm -f "$@"' "$2/${1##*/}" {} +)
}
