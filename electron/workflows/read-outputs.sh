# shellcheck shell=bash
# Prints the outputs that the records of a working folder's other workflows name.
cd @folder@ 2>/dev/null || exit 0
for tasks in .jobdeck/workflows/*/*/tasks; do
  [ "${tasks%/*/tasks}" = @state@ ] || [ ! -d "$tasks" ] ||
    find "$tasks" -type f ! -name '*.json' -exec sed -n 's/^out //p' {} +
done
