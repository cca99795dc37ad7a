# shellcheck shell=bash
@environment@
account=@account@
# An account's use includes that of all accounts below it, whose members scontrol lists only when they are named.
tree=$(@showAccounts@) || exit
below=$(echo "$tree" | TOP=$account awk '
  match($0, / ParentAccount=[^ (]+/) {
    above = substr($0, RSTART + 15, RLENGTH - 15)
    if (match($0, / Account=[^ ]+/)) parents[substr($0, RSTART + 9, RLENGTH - 9)] = above
  }
  END {
    for (name in parents)
      for (above = name; above in parents; above = parents[above])
        if (parents[above] == ENVIRON["TOP"]) printf ",%s", name
  }')
@showUsage@ "accounts=$account$below"
