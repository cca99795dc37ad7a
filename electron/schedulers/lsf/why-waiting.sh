# shellcheck shell=bash
@environment@
date +'Year %Y'
# With -p the reasons name their hosts.
bjobs -p -UF @id@
