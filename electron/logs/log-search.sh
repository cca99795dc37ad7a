# shellcheck shell=bash
# Prints "MATCH_OFFSET LINE_END EXCERPT" for lines of file $1 that hold text $2: at most $5 lines, in $4 bytes from $3.
# Offsets count from $3. Carriage returns and NULs end lines too, and no line is longer than the stretch.
jd_search() {
  export LC_ALL=C jd_text=$2
  tail -c +$(($3 + 1)) "$1" | head -c "$4" | tr '\000\r' '\n\n' | grep -a -b -i -F -m "$5" -e "$2" | awk '
    BEGIN { text = tolower(ENVIRON["jd_text"]) }
    { colon = index($0, ":"); start = substr($0, 1, colon - 1); line = substr($0, colon + 1)
      at = index(tolower(line), text); from = at > 60 ? at - 60 : 1
      printf "%d %d %s\n", start + at - 1, start + length(line), substr(line, from, at - from + length(text) + 160) }'
  # grep says 1 for no match. What comes before it may be cut off, once it has enough.
  case "${PIPESTATUS[3]} ${PIPESTATUS[4]}" in [01]' 0') ;; *) return 1 ;; esac
}
