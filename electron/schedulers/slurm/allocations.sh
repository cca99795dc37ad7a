# shellcheck shell=bash
@environment@
@withTimeout@
config=$(scontrol show config) || exit
echo "$config" | sed -nE 's/^(AccountingStorage[A-Za-z]+|Priority[A-Za-z]+|PrivateData|(Def|Max)MemPer[A-Za-z]+|Select[A-Za-z]+|JobDefaults) *= /config|\1=/p'
partitions=$(scontrol --oneliner show partition) || exit
printf '%s\n' "$partitions" | sed 's/^/partition|/'
@listNodeKinds@ || exit
case $config in *accounting_storage/slurmdbd*) ;; *) exit 0 ;; esac
usage=$(@showUsage@) || exit
# The reply has every account of the site, and each QOS's users. Only the user's accounts and their parents are sent.
echo "$usage" | awk '
  { line = "usage|"; account = user = above = ""
    for (i = 1; i <= NF; i++) {
      if ($i ~ /^(Account|UserName|Partition|ParentAccount|DefAssoc|QOS|GrpTRESMins|GrpTRESRunMins)=/) line = line " " $i
      value = substr($i, index($i, "=") + 1)
      if ($i ~ /^Account=/) account = value
      if ($i ~ /^UserName=/) user = value
      if ($i ~ /^ParentAccount=/) { above = value; sub(/[(][0-9]+[)]$/, "", above) }
    }
    if (user != "") mine[account] = 1
    if (user != "" || $1 ~ /^QOS=/) print line
    else if (account != "") { lines[account] = line; parents[account] = above }
  }
  END { for (own in mine) for (account = own; account in lines && !sent[account]++; account = parents[account]) print lines[account] }'
@showAssociations@
@showQos@
