# shellcheck shell=bash
# Runs one task on the login node. Prints the host, and then "exit CODE" unless an earlier try has claimed the task.
uname -n
cd @folder@ && mkdir -p @folders@ || exit
mkdir @claim@ 2>/dev/null || exit 0
printf %s @script@ >@claim@/script || exit
env @variables@ bash @claim@/script >@log@ 2>&1
echo "exit $?"
