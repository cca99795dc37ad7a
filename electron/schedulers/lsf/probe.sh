# shellcheck shell=bash
command -v bjobs >/dev/null || exit 0
# `bjobs -V` names the product without asking a daemon.
banner=$(bjobs -V 2>&1)
case $banner in @products@) echo "$banner" ;; *) exit 0 ;; esac
settings=${LSF_ENVDIR:-/etc}/lsf.conf
grep -E '^ *(LSF_UNIT_FOR_LIMITS|LSB_JOB_MEMLIMIT|LSB_MEMLIMIT_ENFORCE) *=' "$settings"
LSB_NTRIES=1 bparams @allParameters@ | grep -E 'MAX_JOB_ARRAY_SIZE|CLEAN_PERIOD|RESOURCE_RESERVE_PER'
echo "TZ=$TZ"
@probeHistory@
true
