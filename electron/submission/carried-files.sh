# shellcheck shell=bash

# This node may not see the job's folder, so the wrapper carries the files. usage: jd_unpack NAME BASE64
jd_files=$(mktemp -d) || exit
jd_unpack() { echo "$2" | base64 -d >"$jd_files/$1" || exit; }
