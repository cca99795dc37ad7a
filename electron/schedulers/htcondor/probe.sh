# shellcheck shell=bash
# These commands read only the configuration, so they answer while the daemons are down.
command -v condor_submit >/dev/null || exit 0
condor_version || exit
for name in HISTORY MAX_JOBS_PER_SUBMISSION MAX_JOBS_PER_OWNER; do
  echo "$name=$(condor_config_val $name 2>/dev/null)"
done
