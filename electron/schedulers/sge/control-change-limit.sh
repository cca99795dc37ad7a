# shellcheck shell=bash
running=$(qstat -s rs -u @user@) && job=$(qstat -j @id@) || exit
# For a running job, qalter would change only what qstat shows.
# shellcheck disable=SC2140
! echo "$running" | grep -q "^ *"@id@" " || { echo 'The time limit of a job that has started cannot be changed.' >&2; exit 1; }
# `qalter -l` replaces every request, so the others are repeated.
others=$(echo "$job" | sed -n 's/^hard.resource_list: *//p' | tr , '\n' | grep -v '^h_rt=' | tr '\n' ,)
qalter -l "${others}h_rt=@seconds@" @id@ || exit
