# shellcheck shell=bash

# Until a job starts, its files are hard links that other jobs share. This gives it copies, which it may change.
# usage: jd_own_code FOLDER LIST_OF_SHARED_FILES
jd_own_code() (
  export LC_ALL=C
  { read -r path <"$2"; } 2>/dev/null || exit 0
  cd "$1" || exit
  changed=$(jd_select different "$2" | cut -c 72- | head -n 3)
  if [ -n "$changed" ]; then
    printf '%s\n' "The script was not run, as these files in $1 are no longer the code that was submitted. Rerun the job to have them put back." "$changed" >&2
    exit 1
  fi
  temporary=$(mktemp -d ./.jobdeck.XXXXXX) || exit
  folder='' files=() copies=()
  # The empty line at the end sends off the last folder's files.
  { cut -c 70- "$2" | sort; echo; } | while IFS= read -r path; do
    if [ ${#files[@]} -gt 0 ] && { [ "${path%/*}" != "$folder" ] || [ ${#files[@]} -ge 200 ]; }; then
      cp "${files[@]}" "$temporary" && chmod u+w "${copies[@]}" && mv -f "${copies[@]}" "$folder" || exit
      files=() copies=()
    fi
    folder=${path%/*} files+=("$path") copies+=("$temporary/${path##*/}")
  done && : >"$2"
  status=$?
  rm -rf "$temporary"
  exit $status
)
