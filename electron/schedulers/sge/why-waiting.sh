# shellcheck shell=bash
@environment@
job=$(qstat -j @id@ 2>&1) || case $job in *'do not exist'*) exit 0 ;; *) echo "$job" >&2; exit 1 ;; esac
printf '\n== job ==\n'; echo "$job" | grep -v '^env_list'
# `-w v` tries the job on an empty cluster, and `-w p` on the cluster as it is. Neither changes it.
printf '\n== empty ==\n'; qalter -w v @id@ 2>&1
printf '\n== present ==\n'; qalter -w p @id@ 2>&1
printf '\n== now ==\n'; date +%s
