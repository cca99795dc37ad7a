# shellcheck shell=bash
# Prints "results JOB =BASE64" if the file exists. usage: jd_results JOB FILE BYTES
jd_results() {
  [ ! -f "$2" ] || echo "results $1 =$(head -c "$3" "$2" | base64 | tr -d '\n')"
}
