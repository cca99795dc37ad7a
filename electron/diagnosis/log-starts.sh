# shellcheck shell=bash
# Prints one line: the sizes of a task's output and error logs when its script last started, if noted. usage: jd_log_starts RECORD
jd_log_starts() {
  cat "$1" 2>/dev/null | awk '$1 == "report" && NF == 8 { sizes = "" } $1 == "logs" && NF == 4 { sizes = $2 " " $3 } END { print sizes }'
}
