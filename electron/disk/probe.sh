# shellcheck shell=bash
# Asks about each folder in a process of its own, so that one that hangs holds up no other.
# Out: POSITION KIND TEXT, where KIND names the program that printed the text, or is path, gid, missing or done.

jd_tell() {
  local kind=$1 line
  shift
  # One short write for each line keeps the folders' lines apart.
  "$@" | while IFS= read -r line; do printf '%s\n' "$jd_position $kind ${line:0:480}"; done
}

jd_ask_lustre() {
  local project
  jd_tell lustre lfs quota -u "$UID" .
  jd_tell lustre lfs quota -g "$1" .
  read -r project _ < <(lfs project -d .)
  case $project in [1-9]*) jd_tell lustre lfs quota -p "$project" . ;; esac
}

jd_ask_gpfs() {
  local PATH=$PATH:/usr/lpp/mmfs/bin fileset
  fileset=$(mmlsattr -L "$PWD" | sed -n 's/^fileset name: *//p')
  jd_tell fileset echo "$fileset"
  jd_tell gpfs mmlsquota -Y -u "$UID" "$2"
  jd_tell gpfs mmlsquota -Y -g "$1" "$2"
  [ -z "$fileset" ] || jd_tell gpfs mmlsquota -Y -j "$fileset" "$2"
}

# usage: jd_ask_about FOLDER_OR_VARIABLE
jd_ask_about() {
  local folder=$1 space device gid
  case $folder in /*) ;; *) folder=${!folder} ;; esac
  jd_tell path printf '%s\n' "$folder"
  case $folder in /*) cd -P "$folder" ;; *) false ;; esac || { echo "$jd_position missing"; return; }
  space=$(df -Pk . | tail -n 1)
  jd_tell space printf '%s\n' "$space"
  jd_tell inodes df -Pi .
  # shellcheck disable=SC2012 # POSIX has no other way to a folder's group.
  gid=$(ls -dn . | awk '{ print $4 }')
  jd_tell gid echo "$gid"
  device=${space%% *}
  case $(stat -f -c %T .) in
    lustre) jd_ask_lustre "$gid" ;;
    gpfs) jd_ask_gpfs "$gid" "${device#/dev/}" ;;
    # It fails for a user who is over a quota.
    *) jd_tell quota quota -ugvwp -f "/${space#*% /}" ;;
  esac
}

# The end of a request kills its process group, but a process may be stuck past killing.
jd_is_stuck() {
  [ -n "$1" ] && ps -A -o pgid,stat | awk -v groups=" $1 " 'index(groups, " " $1 " ") && $2 !~ /^Z/ { found = 1 } END { exit !found }'
}

# While a process of an earlier group is stuck, it asks only about the first few folders, which answered then.
# usage: jd_ask_disks SECONDS EARLIER_GROUPS COUNT_THAT_ANSWERED FOLDER_OR_VARIABLE...
jd_ask_disks() {
  local deadline=$((SECONDS + $1)) earlier=$2 answered=$3 group line
  shift 3
  if jd_is_stuck "$earlier"; then
    echo stuck
    set -- "${@:1:answered}"
  fi
  read -r _ _ _ _ group _ </proc/self/stat || group=$(sh -c 'ps -o pgid= -p $$')
  echo "group ${group// /}"
  while ((SECONDS < deadline)) && IFS= read -r -t $((deadline - SECONDS)) line; do printf '%s\n' "$line"; done < <(
    # A probe that hangs must hold none of the request's streams, nor a copy that a redirection has saved.
    exec 2>/dev/null
    export LC_ALL=C
    unset BLOCKSIZE BLOCK_SIZE DF_BLOCK_SIZE
    jd_position=0
    for folder; do
      { jd_ask_about "$folder"; echo "$jd_position done"; } &
      jd_position=$((jd_position + 1))
    done
  )
}
