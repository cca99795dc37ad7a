# shellcheck shell=bash disable=SC2154

# Each line of `rows` holds the scheduler's number for a task, the job's own, and its variables, escaped for printf %b.
jd_slot=$jd_task
IFS=$'\037' read -r -a jd_row < <(LC_ALL=C grep -a -m 1 -e "^$jd_slot"$'\037' "$jd_files/rows")
jd_task=${jd_row[1]:?"Jobdeck cannot read this task in $jd_files/rows"}

jd_export_row() {
  for jd_cell in "${jd_row[@]:2}"; do
    printf -v jd_cell %b "$jd_cell"
    export "${jd_cell?}"
  done
}
