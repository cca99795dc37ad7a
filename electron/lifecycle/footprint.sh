# shellcheck shell=bash
# Prints the kilobytes of a folder, and then how many files and folders it holds. usage: jd_measure_folder FOLDER
jd_measure_folder() {
  [ -d "$1" ] || return 0
  du -sk "$1/." | awk '{ print $1; exit }'
  find "$1/." | awk 'END { print NR - 1 }'
}

# usage: jd_list_jobs FOLDER
jd_list_jobs() {
  [ ! -d "$1" ] || ls "$1"
}
