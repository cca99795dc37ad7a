# shellcheck shell=bash
@setSeparator@
history=$(condor_config_val HISTORY 2>&1)
case $history in '' | 'Not defined'*) echo @noHistory@; exit ;; esac
condor_history @options@ @printJobs@
