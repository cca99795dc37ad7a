# shellcheck shell=bash
@environment@ SGE_LONG_QNAMES=-1
printf '\n== summary ==\n'; qstat -g c -U @user@ || exit
printf '\n== queues ==\n'; qconf -sq "$(qconf -sql | paste -s -d , -)" | grep -E '^(qname|h_rt) '
printf '\n== projects ==\n'; qconf -sprjl
printf '\n== environments ==\n'; qconf -spl
printf '\n== reservations ==\n'; qrstat -u '*' | awk '{ print $1 }' | grep -E '^[0-9]+$'
# An empty list ends with 1.
true
