# shellcheck shell=bash disable=SC2154
# A project's store on the cluster. $jd_store/objects holds each content once, read-only, under its checksum.
# $jd_lists holds the lists of one folder, $jd_folder: `code.*` for each snapshot that it was given,
# `placed` for the one that is in it, and `shared` for those of its files that are hard links to objects.
# $jd_store/checked is the last list whose objects were all sound, and is older than that check.
export LC_ALL=C
set -o pipefail
shopt -u failglob

# Prints the lines of stdin that the file has, or has not. usage: jd_lines in|outside FILE
jd_lines() {
  { cat "$2" && echo && cat; } | awk -v wanted="$1" '
    !is_input { if ($0 == "") is_input = 1; else known[$0]; next }
    ($0 in known) == (wanted == "in")'
}

# Keeps a folder of ours out of the project's repository.
jd_make_ignored() {
  mkdir -p "$1" && { [ -e "$1/.gitignore" ] || echo '*' >"$1/.gitignore"; }
}

# Whole or not at all, and with its time. usage: jd_copy_list FROM TO
jd_copy_list() {
  cp -p "$1" "$2.$jd_tag" && mv -f "$2.$jd_tag" "$2"
}

jd_is_first_try() {
  [ ! -e "$jd_lists/placed" ] && [ ! -e "$jd_lists/shared" ]
}

# usage: jd_keep_list NAME LINES
jd_keep_list() {
  jd_make_ignored "$jd_store" && mkdir -p "$jd_store/objects" "$jd_lists" &&
    { [ -L "$jd_lists/folder" ] || ln -s "$jd_folder" "$jd_lists/folder"; } &&
    printf %s "$2" | sort >"$jd_lists/$1.$jd_tag" && mv -f "$jd_lists/$1.$jd_tag" "$jd_lists/$1"
}

# Prints the objects of a list that are missing or damaged. usage: jd_lacking LIST
jd_lacking() (
  cut -c 1-68 "$jd_lists/$1" | uniq | sed 's|.*|& ./&|' >"$jd_lists/wanted.$jd_tag" && cd "$jd_store/objects" || exit
  jd_select different "$jd_lists/wanted.$jd_tag" | cut -c 1-68
  rm -f "$jd_lists/wanted.$jd_tag"
)

# Prints the lines of a list, less those whose objects were sound last time and have not been written since.
jd_unchecked() (
  cd "$jd_store" || exit
  [ -e checked ] || exec cat "$jd_lists/$1"
  { find objects -type f ! -newer checked; cat checked; echo; cat "$jd_lists/$1"; } | awk '
    is_list { if (!($1 in sound)) print; next }
    $0 == "" { is_list = 1 }
    /^objects/ { old[substr($0, 9)] }
    $1 in old { sound[$1] }'
)

# Ends the request if the store lacks an object of the list. A rerun trusts no earlier check, as it is what mends a job's code.
jd_stop_if_lacking() {
  local due=$1 lacking
  if jd_is_first_try; then due=unchecked && jd_unchecked "$1" >"$jd_lists/$due" || return; fi
  lacking=$(jd_lacking "$due") || return
  [ -z "$lacking" ] || { printf '%s\n' lacking "$lacking" && exit 0; }
  jd_copy_list "$jd_lists/$1" "$jd_store/checked"
}

# Runs a command in a new folder, and moves the objects that it leaves there into the store.
jd_take_in() (
  incoming=$jd_store/incoming/$jd_tag
  mkdir -p "$incoming" && chmod 700 "$incoming" && cd "$incoming" || exit
  "$@" &&
    find . -name '*.644' -exec chmod =r {} + && find . -name '*.755' -exec chmod =rx {} + &&
    find . -name '*.600' -exec chmod 400 {} + && find . -name '*.700' -exec chmod 500 {} + &&
    find . -type f -exec sh -c 'mv -f "$@" "$0"' "$jd_store/objects" {} +
  status=$?
  rm -rf "$incoming"
  exit $status
)

jd_unpack() {
  tar -xmzf "$1"
  local status=$?
  rm -f "$1"
  return $status
}

jd_unpack_text() {
  printf '%s\n' "$1" | base64 -d | tar -xmzf -
}

# Takes objects from the project itself. A file that has changed meanwhile is taken as it is now, and its line is printed anew.
# usage: jd_copy_from PROJECT LIST
jd_copy_from() {
  local line sum
  { jd_lacking "$2" && cat "$jd_lists/$2"; } | awk 'NF == 1 { due[$1]; next } $1 in due { print; delete due[$1] }' >due || return
  while IFS= read -r line; do
    [ ! -f "$1/${line:69}" ] || cp "$1/${line:69}" "${line:0:68}" || return
  done <due
  cut -c 1-68 due | sed 's|.*|& ./&|' >copies && jd_select different copies | cut -c 1-68 >changed || return
  cat changed due | awk 'NF == 1 { changed[$1]; next } $1 in changed' | while IFS= read -r line; do
    [ -f "${line:0:68}" ] || continue
    sum=$(printf '%s\0' "${line:0:68}" | jd_sums) && mv "${line:0:68}" "new.${sum:0:64}${line:64:4}" || exit
    printf '%s\n' "${sum:0:64}${line:64}"
  done || return
  for line in new.*; do [ ! -e "$line" ] || mv -f "$line" "${line#new.}" || return; done
  rm -f due copies changed
}

# No standard tool makes many links with new names. Perl, where there is one, saves a process for each. Prints the lines that are left.
# usage: jd_link_at_once SPARE_NAME
jd_link_at_once() {
  if { type perl && perl -e 1; } </dev/null >/dev/null 2>&1; then
    PERL_UNICODE=0 perl -lne 'BEGIN { ($objects, $new) = splice @ARGV }
      ($object, $path) = ("$objects/" . substr($_, 0, 68), substr($_, 69));
      next if link $object, $path;
      link $object, $new and rename $new, $path or print;
      unlink $new' "$jd_store/objects" "$1"
  else
    cat
  fi
}

# Makes each file of the list on stdin a link to its object, or a copy where the disk has no hard links.
# A file that is there is replaced in one step, so that nobody finds it missing. BusyBox's `ln -f` would remove it first.
jd_link() {
  local line object path new=$jd_lists/link.$jd_tag
  jd_link_at_once "$new" | while IFS= read -r line; do
    object=$jd_store/objects/${line:0:68} path=${line:69}
    [ -L "$path" ] || [ ! "$path" -ef "$object" ] || continue
    # Earlier code may have left empty folders where this has a file.
    [ ! -d "$path" ] || find "$path" -depth -type d -exec rmdir {} + || return
    [ ! -L "$path" ] || rm -f "$path" || return
    ln "$object" "$path" 2>/dev/null ||
      { { ln "$object" "$new" 2>/dev/null || cp "$object" "$new"; } && mv -f "$new" "$path"; } || return
  done
}

jd_remove_symlinks() {
  local path
  while IFS= read -r path; do [ ! -L "$path" ] || rm -f "$path" || return; done <"$jd_lists/symlinks"
  : >"$jd_lists/symlinks"
}

jd_make_folders() {
  awk '{ folder = substr($0, 70); sub("/[^/]*$", "", folder) } !(folder in seen) { seen[folder]; print folder }
    END { print "." }' "$1" | tr '\n' '\0' | xargs -0 mkdir -p
}

# Brings the folder to a list's files, and enters it. usage: jd_place LIST
jd_place() {
  local next=$jd_lists/$1 placed=$jd_lists/placed shared=$jd_lists/shared work=$jd_lists/work
  jd_make_ignored "${jd_folder%/*}" && mkdir -p "$jd_folder" && cd "$jd_folder" || return
  if jd_is_first_try; then
    jd_make_folders "$next" && jd_copy_list "$next" "$shared" && jd_link <"$shared" && jd_copy_list "$next" "$placed"
  else
    jd_place_again && jd_print_changed
  fi
}

# Goes on from whatever an earlier or interrupted try has left. What the job wrote stays, unless the new code has another file of that name.
jd_place_again() {
  local line
  touch "$placed" "$shared" "$jd_lists/symlinks" && jd_remove_symlinks &&
    sort -u "$placed" "$shared" | jd_lines outside "$next" >"$work" || return
  jd_select same "$work" | jd_paths | xargs -0 rm -f && jd_make_folders "$next" || return
  {
    jd_lines outside "$placed" <"$next" && jd_lines in "$shared" <"$next" || exit
    while IFS= read -r line; do [ -e "${line:69}" ] || printf '%s\n' "$line"; done <"$next"
  } | sort -u >"$work" && mv -f "$work" "$shared" && jd_link <"$shared" && jd_copy_list "$next" "$placed"
}

# Prints the files of the snapshot that an earlier attempt has changed.
jd_print_changed() {
  jd_lines outside "$shared" <"$placed" >"$work" && jd_select different "$work" | cut -c 72- | sed 's/^/changed /'
}

# usage: jd_symlink PATH TARGET
jd_symlink() {
  [ -e "$1" ] || [ -L "$1" ] ||
    { printf '%s\n' "$1" >>"$jd_lists/symlinks" && mkdir -p "${1%/*}" && ln -s -- "$2" "$1"; }
}

# Makes what a link leads to, if it is missing. usage: jd_make_lasting POSITION PATH
jd_make_lasting() {
  [ -e "$2" ] || { mkdir -p "$2" && echo "made $1"; }
}

# Once a job has ended, the files that it left unchanged go back to being links.
jd_share() {
  local shared=$jd_lists/shared work=$jd_lists/work line
  cd "$jd_folder" 2>/dev/null && [ -e "$jd_lists/placed" ] || return 0
  # Without hard links nothing would be saved.
  ln -f "$jd_lists/placed" .jobdeck.probe 2>/dev/null && rm -f .jobdeck.probe || return 0
  jd_lines outside "$shared" <"$jd_lists/placed" >"$work" || return
  { jd_lacking work && jd_select same "$work"; } | awk 'NF == 1 { lacking[$1]; next } !($1 in lacking)' |
    sort -u - "$shared" >"$work.all" && mv -f "$work.all" "$shared" &&
    jd_lines in "$work" <"$shared" | jd_link
}

# Forgets the folders that the user has removed, and the objects that only they used. A day's grace spares work under way.
jd_prune() (
  cd "$jd_store" || exit 0
  # It reads the lists of all folders, so once a day is enough.
  [ ! -e pruned ] || [ -n "$(find pruned -mtime +0)" ] || exit 0
  touch pruned
  find lists/. ! -name . -prune -mtime +0 | while IFS= read -r lists; do
    [ -e "$lists/folder" ] || rm -rf "$lists"
  done
  [ ! -d incoming ] || find incoming/. ! -name . -prune -mtime +0 -exec rm -rf {} +
  { find lists -name 'code.*' -exec cut -c 1-68 {} + || exit; find objects -type f -mtime +0; } |
    awk '!/^objects/ { used[$0]; next } !(substr($0, 9) in used)' | tr '\n' '\0' | xargs -0 rm -f
  # It only saves space, so no failure of it keeps a job back.
  exit 0
)
