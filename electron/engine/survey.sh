# shellcheck shell=bash

# Prints the home folder, the user's name, the number of CPUs, whose environment the login has and the host's name, one to a line.
jd_describe_host() {
  printf '%s\n' "$HOME" "$(id -un)" "$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)" "${jd_environment-}" "$(uname -n)"
}

# Makes the folder, and fails unless a file can be written in it. usage: jd_try_folder FOLDER
jd_try_folder() {
  umask 077
  mkdir -p "$1" && cd "$1" && trap 'rm -f .write-test.$$' EXIT && echo test >.write-test.$$
}
