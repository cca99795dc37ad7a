# shellcheck shell=bash
# Prints a line with `missing`, `later` or `found`, the ends of one task's logs with \036 after each, and then a NUL. Needs jd_is_later.
# Nothing before the offset START is printed, unless the file has shrunk. usage: jd_ends BYTES [FILE SECOND START]...
jd_ends() {
  local bytes=$1 at own files=() counts=() state=missing
  shift
  while [ $# -gt 0 ]; do
    if [ -f "$1" ]; then
      own=$bytes
      [ "$3" = 0 ] || own=$(($(wc -c <"$1") - $3))
      files+=("$1") counts+=($((own >= 0 && own < bytes ? own : bytes)))
      [ "$state" = later ] || state=found
      ! jd_is_later "$1" "$2" || state=later
    fi
    shift 3
  done
  echo "$state"
  for at in "${!files[@]}"; do
    tail -c "${counts[at]}" "${files[at]}" | tr -d '\0'
    printf '\036'
  done
  printf '\0'
}

# As jd_ends, for a Snakemake rule's own log. REPORT holds Snakemake's report of the failure, which came after the rule's last line.
# usage: jd_rule_end BYTES [FILE SECOND REPORT]
jd_rule_end() {
  if [ $# -lt 4 ]; then
    jd_ends "$1"
  elif [ -f "$4" ] && jd_is_later "$2" "$(($(date -r "$4" +%s) + 2))"; then
    jd_ends "$1" "$2" 0 0
  else
    jd_ends "$1" "$2" "$3" 0
  fi
}
