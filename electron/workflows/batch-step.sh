# shellcheck shell=bash disable=SC1091,SC2034,SC2154
# One step within batch.sh. The lines of modules and variables are left out for a step that has none.
  jd_command() {
    type module >/dev/null 2>&1 || . /etc/profile; module load @modules@ || exit
    export @variables@
    exec @command@
  }
  jd_inputs=(@inputs@) jd_outputs=(@outputs@) jd_position=@position@
  export JOBDECK_PARENTS=@parents@
  jd_run @name@ "${jd_signatures[jd_position]}" @retries@ @scratch@
