# shellcheck shell=bash
# PBS has a qstat too, but no qconf.
command -v qconf >/dev/null || exit 0
@environment@
qstat -help 2>&1 | sed -n 1p
printf '\n== home ==\n'; echo "$HOME"
printf '\n== defaults ==\n'; cat "@commonFolder@/sge_request" ~/.sge_request 2>/dev/null | grep -v '^#'
# A master that hangs would keep qconf waiting for two minutes.
configuration=$(qconf -sconf & asker=$!; (sleep 5 && kill $asker) >/dev/null 2>&1 & wait $asker) || exit 0
printf '\n== configuration ==\n'; echo "$configuration" | grep -E '^(max_aj_tasks|jsv_url|execd_spool_dir) '
printf '\n== complexes ==\n'; qconf -sc | awk '$3 ~ /MEMORY|INT|DOUBLE|RSMAP/ { print $1, $6 }'
printf '\n== environments ==\n'
for name in $(qconf -spl | head -n @maxEnvironments@); do
  echo "$name $(qconf -sp "$name" | awk '$1 == "allocation_rule" { print $2 }')"
done
