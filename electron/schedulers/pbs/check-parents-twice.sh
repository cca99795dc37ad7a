# shellcheck shell=bash disable=SC2043
# Runs its arguments, a qsub command with -h, if every parent is still waiting or running.
check() {
  for id in @ids@; do
    qstat -f -t "$id" 2>/dev/null | grep -q "job_state = [QHWRBSUT]" || { echo "Job $id @parentGone@"; return 1; }
  done
}
check >&2 || exit
reply=$("$@") || { status=$?; echo "$reply"; check >&2; exit $status; }
child=$(echo "$reply" | grep -E "^[0-9]+(\[\])?(\.[^ ]+)?$" | tail -n 1)
[ -n "$child" ] || { echo "$reply"; exit; }
# If a parent ended meanwhile, PBS has dropped the child or will never release it. Being held, it has not run.
if ! gone=$(check); then
  said=$(qdel "$child"@atServer@ 2>&1) || echo "$said" | grep -qE @childGone@ || { echo "$said" >&2; exit 1; }
  printf "%s\n" "Withdrew $child, whose dependency came too late" "$gone" >&2
  exit 1
fi
qrls -h @holds@ "$child"@atServer@
echo "$reply"
