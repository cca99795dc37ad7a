# shellcheck shell=bash
# Submits a child, and then the DAG that waits for its parents.
reply=$(@submit@) || exit
child=$(echo "$reply" | sed -n 's/^\([0-9]*\)\.[0-9]* - .*/\1/p' | tail -n 1)
# A child whose DAG cannot be submitted is taken out again. Where that fails too, it shows as blocked.
cd @directory@ && echo "$child" >child.id &&
  condor_submit_dag -debug 1 -notification never -batch-name "Parents of $child" -append "MY.JobdeckGateFor = $child" @dag@ >/dev/null ||
  { condor_rm "$child" >/dev/null && echo @complaint@ >&2; exit 1; }
echo "$reply"
