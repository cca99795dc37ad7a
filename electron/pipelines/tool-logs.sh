# shellcheck shell=bash
# Prints "log POSITION TOOL KEY SIZE NAME" for the newest logs of a folder. usage: jd_list_logs POSITION FOLDER DAYS
jd_list_logs() {
  # Most folders have none, and cost no process.
  if [ -d "$2/.snakemake/log" ] || [ -e "$2/.nextflow.log" ]; then jd_list_logs_in "$@"; fi
}

jd_list_logs_in() (
  cd "$2" 2>/dev/null || exit 0
  find -L .snakemake/log/*.snakemake.log .nextflow.log .nextflow.log.[1-9] -prune -type f -mtime "-$3" \
    -exec ls -t {} + 2>/dev/null | head -n 50 | while IFS= read -r name; do
    [ -r "$name" ] || continue
    case $name in
      # A new run renames the log of the one before, which goes on writing to it. Its inode and first time stay.
      .nextflow*) kind="nextflow $(ls -iL "$name" | awk '{ print $1 }')-$(head -c 19 "$name" | tr -cd '0-9')" ;;
      *) kind="snakemake ${name##*/}" ;;
    esac
    echo "log $1 $kind $(($(wc -c <"$name"))) $name"
  done
)

# Prints the whole lines that match, each after a colon, and then "rest POSITION N", where N bytes of a line were left over.
# usage: jd_read_log POSITION FILE OFFSET BYTES PATTERN
jd_read_log() {
  [ -r "$2" ] || return 0
  { tail -c "+$(($3 + 1))" "$2" | head -c "$4"; echo; } | LC_ALL=C tr '\0' ' ' |
    LC_ALL=C JD_PATTERN=$5 awk -v position="$1" '
      NR > 1 { sub(/\r$/, "", last); if (last ~ ENVIRON["JD_PATTERN"]) print ":" substr(last, 1, 2000) }
      { last = $0 }
      END { print "rest", position, length(last) }'
}

# Prints "head JOB" if one of the files holds the text near its start. usage: jd_is_head JOB TEXT FILE...
jd_is_head() {
  local job=$1 text=$2 file
  shift 2
  for file; do
    if [ -f "$file" ] && head -c 4000000 "$file" 2>/dev/null | LC_ALL=C grep -q -F -e "$text"; then
      echo "head $job"
      return
    fi
  done
}
