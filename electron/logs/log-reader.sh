# shellcheck shell=bash
# Finds a job's log. These functions share $file, $origin and $size, and end the request where there is nothing to read.

# Chooses between the log and the copy that was kept of it. usage: jd_locate LOG COPY [shared-name]
jd_locate() {
  file=$1 origin=file
  [ -e "$file" ] || file=$2 origin=kept
  # A later job may have written over a log whose name is not the job's own.
  [ $# = 2 ] || [ ! -f "$2" ] || [ ! "$file" -nt "$2" ] || file=$2 origin=kept
}

# Needs jd_is_later. usage: jd_mark_later SECOND
jd_mark_later() {
  [ "$origin" != file ] || ! jd_is_later "$file" "$1" || origin=later
}

# While the file is empty, the scheduler may hold the log. Needs jd_peek, which prints it.
jd_ask_scheduler() {
  [ ! -s "$file" ] || return 0
  origin=scheduler
  file=$(mktemp) && trap 'rm -f "$file"' EXIT && jd_peek >"$file" || { echo scheduler; exit; }
}

# Prints "ORIGIN SIZE".
jd_open() {
  [ -f "$file" ] || exit 0
  [ -r "$file" ] || { echo closed; exit; }
  size=$(($(wc -c <"$file")))
  echo "$origin $size"
}

# Prints the offset that it reads from, then the bytes. A negative offset counts from the end. usage: jd_read OFFSET BYTES
jd_read() {
  local start=$1
  [ "$start" -ge 0 ] || start=$((size + start))
  [ "$start" -ge 0 ] && [ "$start" -le "$size" ] || start=0
  echo "$start"
  tail -c +$((start + 1)) "$file" | head -c "$2"
}
