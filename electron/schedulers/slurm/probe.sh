# shellcheck shell=bash
command -v squeue >/dev/null || exit 0
echo "profileClusters = ${SBATCH_CLUSTERS:-$SLURM_CLUSTERS}"
@environment@
# Not sbatch, which a site may have wrapped in a script that refuses this.
sinfo --version || exit
@withTimeout@
# The controller and accounting are asked side by side, and a trait is printed only if its source answered.
# `ping` fails at once where the others would retry for 9 s.
if jd_briefly scontrol ping | grep -q ' is UP'; then
  jd_briefly scontrol show config | grep -E '^(ClusterName|MaxArraySize|SchedulerParameters) '
  partitions=$(jd_briefly sinfo --all --noheader --format=%P) &&
    echo "defaultPartition = ${SBATCH_PARTITION:-$(echo "$partitions" | sed -n 's/[*]$//p')}"
fi &
if [ -n "$SBATCH_ACCOUNT" ]; then
  echo "defaultAccount = $SBATCH_ACCOUNT"
elif account=$(jd_briefly sacctmgr --noheader --parsable2 show user "$(id -un)" format=DefaultAccount); then
  echo "defaultAccount = $account"
  [ -z "$account" ] && recent=$(jd_briefly sacct --allocations --noheader --parsable2 --user="$(id -u)" \
    --starttime=now-14days --format=Submit,Account) &&
    echo "recentAccount = $(echo "$recent" | sort -n | sed -n 's/^[0-9]*|\(.\)/\1/p' | tail -n 1)"
fi
wait
