# shellcheck shell=bash
# usage: jd_drop CLUSTER EXPRESSION
# Cancels tasks that HTCondor has yet to make. Only our own throttled arrays have the attribute that ends them once made.
jd_drop() {
  dropped=$(condor_q -factory "$1" -af:r JobdeckDropped) || return
  [ -z "$dropped" ] || [ "$dropped" = undefined ] || condor_qedit "$1" JobdeckDropped "$dropped || $2" >/dev/null
}
@calls@
