# shellcheck shell=bash
@environment@
@withTimeout@
partitions=$(@showPartitions@) || exit
echo "$partitions" | sed 's/^/partition|/'
scontrol show config | sed -nE 's/^(AccountingStorageType|DefMemPer[A-Za-z]+|JobDefaults) *= /config|\1=/p'
@showAssociations@
@showQos@
@showRunning@
# Since Slurm 23.02, what a partition says of an account holds for the accounts below it.
echo "$partitions" | grep -v 'AllowAccounts=ALL ' | grep -q . || exit 0
@showParents@
