# shellcheck shell=bash
# A filter for `qstat -f`. A job submitted with -V carries the user's whole environment, secrets included,
# so only three variables are let through. Torque prints a newline in a variable as it is.
jd_trim() { awk '
  function keep(name) { return match(variables, "[ ,]" name "=([^,\\\\]|\\\\.)*") ? "," substr(variables, RSTART + 1, RLENGTH - 1) : "" }
  variables != "" && (/^[^ ]/ || variables ~ /\\$/ && !/^    [^ ]+ = /) && !/^Job Id: / { variables = variables $0; next }
  variables != "" { print "    Variable_List = " keep("jobdeck") keep("PBS_O_HOME") keep("PBS_O_WORKDIR"); variables = "" }
  $1 == "Variable_List" { variables = $0; next }
  !/^    / || tolower($1) ~ /^(@attributes@)$/
'; }
