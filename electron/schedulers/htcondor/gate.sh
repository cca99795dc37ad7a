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

# Remembered, as a parent's folder may be deleted while the child still waits for another.
jd_check() {
  grep -qsx "$1" parents.done && return
  jd_verdict "${jd_logs[$1]}" "${jd_needs[$1]}" || return
  echo "$1" >>parents.done || true
}

! jd_verdict events.log ended || exit 1
[ "$1" != check ] || { jd_check "$2"; exit; }

jd_child=$(cat child.id)
jd_reason=
for jd_parent in "${!jd_logs[@]}"; do
  jd_check "$jd_parent"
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
