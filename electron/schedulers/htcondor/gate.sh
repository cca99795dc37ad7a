# shellcheck shell=bash disable=SC2154
# Run by DAGMan in the child's directory, as `check N` for each parent and then as `conclude`.
# Status 75 has DAGMan ask again later. Only the event logs are read, so waiting costs the scheduler nothing.

# usage: jd_verdict LOG (succeeded | ended)
jd_verdict() {
  local jobs ended good making
  [ -e "$1" ] || { [ "$2" = ended ]; return; }
  read -r _ jobs ended good making < <(jd_events "$1" - | tail -n 1) || return 75
  [ "$2" = ended ] || { [ "$good" = "$ended" ] && [ "$making" != incomplete ]; } || return 1
  [ "$jobs" = "$ended" ] && [ "$making" != open ] && [ "$jobs$making" != 0complete ] || return 75
}

! jd_verdict events.log ended || exit 1
if [ "$1" = check ]; then
  jd_verdict "${jd_logs[$2]}" "${jd_needs[$2]}"
  exit
fi

jd_child=$(cat child.id)
jd_reason=
for jd_parent in "${!jd_logs[@]}"; do
  jd_verdict "${jd_logs[jd_parent]}" "${jd_needs[jd_parent]}"
  case $? in
    0) ;;
    1) jd_reason=$jd_failed; break ;;
    *) jd_reason='The DAGMan job that waited for its parents was stopped' ;;
  esac
done
if [ -n "$jd_reason" ]; then
  condor_rm -reason "$jd_reason" "$jd_child" || exit 75
else
  condor_qedit "$jd_child" JobdeckAwaits '""' || exit 75
  condor_reschedule || true
fi
