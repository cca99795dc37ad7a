# shellcheck shell=bash disable=SC2157
# Prints the record of every task of a workflow.
[ -d @state@ ] || exit 0
cd @state@ || exit
for tasks in */tasks; do
  [ ! -d "$tasks" ] || find "$tasks" -type f ! -name '*.json' -exec cat {} +
done
