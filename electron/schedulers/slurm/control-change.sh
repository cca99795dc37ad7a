# shellcheck shell=bash
@environment@
(@update@) 2>&1 | sed 's/permission denied/& (only an administrator may give a running job more time)/' >&2
exit ${PIPESTATUS[0]}
